from hypothesis import HealthCheck, settings

pytest_plugins = ["tests.browser"]

# The first compiled example waits for the compiler, and no test may depend on time.
settings.register_profile(
    "plaintree", deadline=None, derandomize=True, suppress_health_check=list(HealthCheck)
)
settings.load_profile("plaintree")
