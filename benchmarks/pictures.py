"""Takes the screenshots that the README and the home page show."""

from benchmarks import driving
from benchmarks.driving import finish, panel
from statelab.paths import ASSETS, SITE


def main() -> None:
    with driving.server() as server, driving.chromium() as browser:
        page = browser.new_page(viewport=driving.LAPTOP, device_scale_factor=1.5)
        page.goto(f"{server.url}/playground")
        finish(page)
        area = panel(page, "hard").bounding_box()
        page.screenshot(path=ASSETS / "pictures" / "machine.png", clip=area | {"y": area["y"] + 35, "height": 215})
        page.get_by_label("Rewind").fill("22")
        page.wait_for_timeout(1500)
        page.screenshot(path=SITE / "docs" / "playground.png", scale="css")
        page.goto(f"{server.url}/words?find=gore")
        finish(page)
        panel(page, "space").locator(".lab-body").screenshot(path=ASSETS / "pictures" / "literals.png")


if __name__ == "__main__":
    main()
