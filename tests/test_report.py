import shutil

import pytest
from helpers import BOW_ONLY, SAMPLE, write_csv
from playwright.sync_api import sync_playwright

ATTACK = '</style><script>window.ran=1</script><img src="x.png" onerror="window.ran=1">'


def test_users_text_stays_text_in_a_real_browser(new):
    browser_path = shutil.which("chromium") or shutil.which("google-chrome")
    if not browser_path:
        pytest.skip("no chromium on the path")
    labels = {"0": "calm", "1": f"label{ATTACK}"}
    rows = [[f"tweet{ATTACK} {r['text']}", f"keyword{ATTACK}", labels[r["target"]]] for r in SAMPLE]
    new.run("tweetsift", "data", write_csv(new / "a.csv", [["text", "keyword", "label"], *rows]))
    new.set(BOW_ONLY | {"bow.search_C": True, "split.folds": 2})
    new.repro()
    url, requests = (new / "metrics/report.html").as_uri(), []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=browser_path)
        # The page's own policy is switched off, so that this tests the escaping.
        page = browser.new_page(bypass_csp=True, viewport={"width": 375, "height": 700})
        page.on("request", lambda request: requests.append(request.url))
        page.goto(url)
        assert page.evaluate("window.ran") is None
        assert page.locator("script, img").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        text = page.inner_text("body")
        browser.close()
    assert requests == [url]
    for place in ("tweet", "keyword", "label"):
        assert place + ATTACK in text
    assert "league table" in text
    assert f"{new.scores['final']['accuracy']:.1%} accuracy" in text
