"""Serve one session to a browser on this machine."""

import json
import secrets
import socket
import threading
from collections.abc import Callable
from typing import Any, Self

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Mount, Route

from plaintree.editor.entries import Entries
from plaintree.editor.guard import Guard
from plaintree.editor.page_html import page_html
from plaintree.editor.requests import QUESTIONS, apply_edit
from plaintree.editor.session import Session
from plaintree.editor.state import page_state
from plaintree.editor.takeaways import takeaway
from plaintree.errors import PlaintreeError

_LOOPBACK = "127.0.0.1"
_BEHIND = "The tree was changed in another tab. This is how it stands now."
_SECONDS_BETWEEN_LOOKS = 0.2


def listen(port: int) -> socket.socket:
    """Port 0 is any that is free."""
    try:
        return socket.create_server((_LOOPBACK, port))
    except OSError as error:
        raise PlaintreeError(
            f"Cannot listen on port {port}: it is taken or reserved. Leave port out for a free one."
        ) from error


class Server:
    """Runs in a thread of its own while it is entered, since a notebook has an event loop."""

    def __init__(self, session: Session, listener: socket.socket) -> None:
        self.session = session
        # Small answers would otherwise wait for the browser to acknowledge their headers.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        host, token = f"{_LOOPBACK}:{listener.getsockname()[1]}", secrets.token_urlsafe(24)
        self.address = f"http://{host}/{token}/"
        self._one_at_a_time = threading.Lock()
        routes = [
            Route("/", self._page),
            Route("/take/{name}", self._take),
            Route("/{name}", self._answer, methods=["POST"]),
        ]
        app = Guard(Starlette(routes=[Mount(f"/{token}", routes=routes)]), host, token)
        config = uvicorn.Config(
            app, log_config=None, access_log=False, lifespan="off", ws="none", proxy_headers=False
        )
        self._uvicorn = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._uvicorn.run, args=([listener],), daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        """An edit that is under way is finished and saved first."""
        self._uvicorn.should_exit = True
        self.wait()

    def wait(self) -> None:
        """Until the page's Finish button is pressed."""
        while self._thread.is_alive():
            self._thread.join(_SECONDS_BETWEEN_LOOKS)  # Windows cannot interrupt a plain join.

    async def _page(self, _: Request) -> Response:
        return await self._respond(lambda: HTMLResponse(page_html(self.session)))

    async def _take(self, request: Request) -> Response:
        def download() -> Response:
            name, dialect = request.path_params["name"], request.query_params.get("dialect")
            content = takeaway(self.session, name, dialect)
            headers = {"Content-Disposition": "attachment"}
            return Response(content, headers=headers, media_type="application/octet-stream")

        return await self._respond(download)

    async def _answer(self, request: Request) -> Response:
        name, body = request.path_params["name"], await request.body()
        return await self._respond(lambda: self._answer_to(name, Entries(body)))

    def _answer_to(self, name: str, entries: Entries) -> Response:
        session = self.session

        def state() -> dict[str, Any]:
            return page_state(session, entries.get("selected", int, 0))

        if name == "state":
            return _json(state())
        if name == "finish":
            self._uvicorn.should_exit = True
            return _json({"farewell": f"{session.where_saved} You can close this tab."})
        if name != "edit" and name not in QUESTIONS:
            return _json({"problem": f"The editor has no {name!r}."}, 404)
        if entries.get("version", int) != session.history.version:
            return _json({"problem": _BEHIND, "general": True, "state": state()}, 409)
        if name in QUESTIONS:
            return _json(QUESTIONS[name](session, entries))
        apply_edit(session, entries)
        return _json(state())

    async def _respond(self, work: Callable[[], Response]) -> Response:
        def in_turn() -> Response:
            with self._one_at_a_time:
                try:
                    return work()
                except PlaintreeError as error:
                    return _json({"problem": str(error)}, 422)

        return await run_in_threadpool(in_turn)


def _json(content: Any, status: int = 200) -> Response:
    # As ASCII, since a user's text may hold half a surrogate pair.
    text = json.dumps(content, separators=(",", ":"), allow_nan=False)
    return Response(text, status, media_type=JSONResponse.media_type)
