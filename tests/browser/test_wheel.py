import sys
import zipfile
from importlib.metadata import PathDistribution

from hatchling.builders.wheel import WheelBuilder
from playwright.sync_api import expect

from tests.browser.driving import go, new_visitor, press
from tests.browser.serving import ROOT, free_port, serve


def test_the_wheel_alone_serves_its_pages_samples_and_models(browser, tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    site = tmp_path / "site"
    zipfile.ZipFile(wheel).extractall(site)
    script = PathDistribution(next(site.glob("*.dist-info"))).entry_points["covdash"]
    program = (
        f"import covdash.bundle as found; assert found.BUNDLE.is_relative_to({str(site)!r});"
        f"from {script.module} import {script.attr} as main; main()"
    )
    port = free_port()
    command = [sys.executable, "-c", program, "app", "--port", str(port)]
    with serve(command=command, port=port, env={"PYTHONPATH": str(site)}) as address:
        page = new_visitor(browser, f"{address}/models")
        expect(page.get_by_test_id("stMain")).to_contain_text("synthetic patients")
        go(page, "Data")
        press(page, "Use this sample")
        expect(page.get_by_test_id("stMain")).to_contain_text("8,000 patients")
        page.context.close()
