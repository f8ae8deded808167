"""The upload page, from drop to trial game, on a real worker."""

from playwright.sync_api import expect

PASSES = """import sys
for line in sys.stdin:
    if line.strip() == "go":
        print("biding my time", file=sys.stderr)
        print("go", flush=True)
"""
DROP = """([name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def drop(page, name, text):
    page.evaluate(DROP, [name, text])
    page.get_by_role("button", name="Upload", exact=True).click()


def test_one_page_leads_from_a_dropped_file_to_the_trial_game_and_survives_a_bad_one(stack, page):
    page.goto(f"{stack.url}/bots/new/")
    page.get_by_role("link", name="Create an account").click()
    for field, text in {"username": "ada", "password1": "correct horse", "password2": "correct horse"}.items():
        page.fill(f"#id_{field}", text)
    with page.expect_navigation():
        page.get_by_role("button", name="Sign up").click()

    page.evaluate(DROP, ["wrong.py", PASSES])
    page.evaluate("document.querySelector('.dropzone').dataset.limitMb = 1")
    page.evaluate(DROP, ["huge.py", "#" * (2**20 + 1)])

    expect(page.locator("[data-problem]")).to_have_text("huge.py is over the limit of 1 MB.")
    expect(page.locator(".dropzone")).not_to_contain_text("wrong.py")

    drop(page, "patient.py", PASSES)

    expect(page.locator("h1")).to_have_text("patient")
    expect(page.locator("#build")).to_have_attribute("data-state", "ready")
    expect(page.locator("#build-log")).to_contain_text("python3")
    expect(page.locator("#trial-log")).to_contain_text("biding my time")
    expect(page.locator("#trial .timing")).to_be_visible()
    expect(page.locator("#trial replay-player[data-turn]")).to_be_visible()

    drop(page, "patient.py", "import no_such_library\n")

    expect(page.locator("#build")).to_have_attribute("data-state", "failed")
    expect(page.locator("#build")).to_contain_text("Version 1 goes on playing")
    expect(page.locator("main")).to_contain_text("No module named 'no_such_library'")
