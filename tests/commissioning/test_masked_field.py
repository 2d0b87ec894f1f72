import pytest

from appliance.commissioning.survey import survey
from appliance.commissioning.text import survey_text
from appliance.site.calibration import Calibration, calibrated
from appliance.site.checks import calibration_faults
from appliance.site.schema import REFERENCE_SITE, Mask


@pytest.mark.parametrize(
    ("corners", "share", "codes"),
    [
        ([((3.5, 6), (0, 0)), ((-1, 0), (2, 3))], "50.0 %", []),
        ([((-1, -1), (10, 10))], "100.0 %", ["field-masked"]),
    ],
)
def test_the_masked_share_is_given_and_nearly_all_is_a_fault(corners, share, codes):
    masks = tuple(Mask(corners=one) for one in corners)
    site = calibrated(REFERENCE_SITE.model_copy(update={"masks": masks}), Calibration())
    assert f"nobody is seen on {share}" in survey_text(survey(site))
    assert [fault.code for fault in calibration_faults(site, None, is_live=False)] == codes
