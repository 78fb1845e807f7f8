#!/usr/bin/python3
"""Photograph the playground after it has checked an example: docs/playground.png comes from this."""

import argparse

from selenium.webdriver.support.select import Select

from browser import open_browser, set_screen
from support import EXAMPLES, Server, wait_until


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", help="the PNG to write")
    parser.add_argument("--example", default=EXAMPLES[0]["title"])
    parser.add_argument("--size", type=int, nargs=2, default=[1280, 720], metavar=("WIDTH", "HEIGHT"))
    parser.add_argument("--scheme", choices=["light", "dark"], default="light")
    parser.add_argument("--click", nargs="*", default=["#check"], metavar="SELECTOR", help="what to press, in turn")
    options = parser.parse_args()
    with Server() as server, open_browser() as browser:
        set_screen(browser, options.size[0], options.size[1], options.scheme)
        browser.get(server.url)
        wait_until(lambda: browser.find_elements("css selector", ".welcome"), "the page is ready")
        Select(browser.find_element("id", "example")).select_by_visible_text(options.example)
        for selector in options.click:
            browser.find_element("css selector", selector).click()
            wait_until(lambda: not browser.find_elements("css selector", ".stale"), "there is an answer")
        browser.save_screenshot(options.file)


if __name__ == "__main__":
    main()
