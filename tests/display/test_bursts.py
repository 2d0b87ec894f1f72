import pytest

from appliance.display.floor.bursts import BODY, WORD_REACH, Bursts
from appliance.display.floor.draw_list import DrawList
from appliance.display.floor.motion import Sprite
from appliance.model.scene import Moment, Scene
from tests.support.display.states import circle
from tests.support.display.studio import site_with
from tests.support.display.words import Word, words_in

PAIR = (circle(1, 3.1, 3), circle(2, 3.9, 3))


def words(scene, bodies=None):
    bursts, draw_list = Bursts(site_with(), 1), DrawList()
    bursts.show(scene)
    sprites = [Sprite(one.id, one.x, one.y, one.radius) for one in bodies or scene.circles]
    bursts.draw(draw_list, sprites, 0.3)
    return words_in(draw_list)


@pytest.mark.parametrize("place", [3.5 + 3j, 0.3 + 0.3j, 6.8 + 3j])
def test_a_word_is_on_the_field_beside_its_tag_and_clear_of_bodies(place):
    pair = tuple(circle(side, place.real, place.imag + 0.4 * side) for side in (-1, 1))
    [word] = words(Scene(0, pair, moments=(Moment(0, "tag", place.real, place.imag),)))
    assert abs(word.place - place) <= WORD_REACH + 1e-6
    assert all(word.gap_to(complex(one.x, one.y)) > BODY for one in pair)
    assert word.lies_within(Word("", 3.5 + 3j, 3.5 + 3j))


def test_words_of_tags_side_by_side_do_not_overlap():
    moments = tuple(Moment(0, "tag", 2.4 + 1.1 * step, 3) for step in range(3))
    first, second, third = words(Scene(0, PAIR, moments=moments))
    assert not (first.overlaps(second) or second.overlaps(third) or first.overlaps(third))


def test_a_word_is_left_out_in_a_crush_and_gives_way_to_a_body():
    tag = (Moment(0, "tag", 3.5, 3),)
    crush = tuple(circle(n, 1.5 + 0.5 * (n % 9), 1 + 0.5 * (n // 9)) for n in range(81))
    assert words(Scene(0, crush, moments=tag)) == []
    [word] = words(scene := Scene(0, PAIR, moments=tag))
    assert words(scene, [circle(3, word.place.real, word.place.imag)]) == []
