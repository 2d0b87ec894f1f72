import pytest

from appliance.display.floor.bursts import Bursts
from appliance.display.floor.draw_list import DrawList
from appliance.model.scene import Moment, Scene


@pytest.mark.parametrize(("apart", "words"), [(1.0, 1), (5.0, 2)])
def test_a_tags_word_gives_way_to_a_later_one_only_nearby(apart, words):
    bursts, draw_list = Bursts(False, 3.5 + 3j, 1), DrawList()
    bursts.show(Scene(0.5, moments=(Moment(0, "tag", 1, 1), Moment(0.5, "tag", 1 + apart, 1))))
    bursts.draw(draw_list, 0.7)
    assert len(draw_list.glyphs["Tag!"]) == words
