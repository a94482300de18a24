"""Steps that the tests of the playground's page share."""

from playwright.sync_api import expect

from support.patience import retry


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def box(page, name):
    return page.locator("#form").get_by_label(name, exact=True)


def start(page, prompt="Go."):
    box(page, "prompt").fill(prompt)
    button(page, "Run").click()


def editor(page):
    return page.locator("#editor .cm-content")


def expect_text(page, text):
    expect(page.locator("#editor .cm-line")).to_have_text(text.split("\n"))


def expect_no_problems(page):
    expect(page.locator("#problems")).to_have_text("No problems")


def append(page, text):
    editor(page).focus()
    page.keyboard.press("Control+End")
    page.keyboard.insert_text(text)


def choose(page, name):
    page.locator("#files").get_by_text(name, exact=True).click()
    expect(page.locator("#path")).to_contain_text(name)


class Hold:
    """Keeps back the requests to such addresses. The route stays, since removing it races with the next request."""

    def __init__(self, page, pattern):
        self._page, self._held, self._is_open = page, [], False
        page.route(pattern, lambda route: route.continue_() if self._is_open else self._held.append(route))

    def wait(self):
        def has_one():
            self._page.wait_for_timeout(20)  # Playwright hands over requests only during one of its calls.
            assert self._held

        retry(has_one)

    def pass_one(self):
        self.wait()
        self._held.pop(0).continue_()

    def release(self):
        self._is_open = True
        while self._held:
            self._held.pop(0).continue_()
