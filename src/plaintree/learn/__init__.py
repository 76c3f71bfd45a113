"""The grower, the recipes, the pruners and evaluation."""
