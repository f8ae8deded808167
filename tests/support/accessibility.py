"""axe's rules on a page as it stands, in both themes and at a phone's width."""

from axe_playwright_python.base import AXE_SCRIPT

PHONE = {"width": 360, "height": 740}
COLOUR_RULES = ["color-contrast", "link-in-text-block"]
"""A theme changes only colours."""
WIDTH_RULES = ["button-name", "link-name", "empty-table-header", "scrollable-region-focusable"]
"""A phone hides words, and makes things scroll."""
# What is inside a frame is a game's own page, which we do not write.
RUN = """async (rules) => {
  await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
  const only = rules ? { runOnly: rules } : {};
  const { violations } = await axe.run({ resultTypes: ["violations"], iframes: false, ...only });
  return violations.map(({ id, nodes }) => `${id} at ${nodes[0].target}: ${nodes[0].failureSummary}`);
}"""
SIDEWAYS = "document.documentElement.scrollWidth - document.documentElement.clientWidth"


def faults_of(page):
    """Every violation counts, however minor. The page keeps its size, and goes back to the light theme."""
    size = page.viewport_size
    page.evaluate(AXE_SCRIPT)
    page.emulate_media(color_scheme="dark", reduced_motion="reduce")
    faults = [f"(dark) {fault}" for fault in page.evaluate(RUN, COLOUR_RULES)]
    page.emulate_media(color_scheme="light")
    faults += page.evaluate(RUN)
    page.set_viewport_size(PHONE)
    faults += [f"(phone) {fault}" for fault in page.evaluate(RUN, WIDTH_RULES)]
    if page.evaluate(SIDEWAYS) > 0:
        faults.append("wider than a phone")
    page.set_viewport_size(size)
    page.emulate_media(reduced_motion="no-preference")
    return [f"{page.url} {' '.join(fault.split())}" for fault in faults]


def assert_accessible(page):
    faults = faults_of(page)
    assert not faults, "\n".join(faults)
