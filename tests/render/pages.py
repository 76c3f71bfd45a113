"""Questions that tests ask of a page in a browser."""

_IN_VIEW = """(all) => {
    const stage = document.querySelector("#stage").getBoundingClientRect();
    return all.filter((card) => {
        const box = card.getBoundingClientRect();
        const past = [stage.left - box.left, box.right - stage.right,
            stage.top - box.top, box.bottom - stage.bottom];
        return Math.max(...past) <= 1;  // Firefox rounds a tiny card's box outward.
    }).map((card) => +card.dataset.node);
}"""


def nodes(page, kind=".node"):
    return sorted(page.locator(kind).evaluate_all("(all) => all.map((e) => +e.dataset.node)"))


def nodes_in_view(page):
    """The nodes whose cards lie wholly on the stage."""
    return sorted(page.locator(".node").evaluate_all(_IN_VIEW))


def clipped(page, selector):
    """The start of the text of each such element that is wider inside than out."""
    return page.locator(selector).evaluate_all(
        """(all) => all.filter((e) => e.scrollWidth > e.clientWidth + 1)
            .map((e) => e.textContent.slice(0, 60))"""
    )


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()
