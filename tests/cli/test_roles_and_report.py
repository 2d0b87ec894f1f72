import base64
import csv
import json
import math
import re
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
from click.testing import CliRunner

from appliance.analysis.report.play import summarise_game
from appliance.analysis.text import percent
from appliance.behaviour.roles.preparing import prepare
from appliance.cli import main
from appliance.model.scene import Scene
from appliance.storage.tables.load_clips import load_clips
from appliance.training.games import play_games
from appliance.training.pursuits import pursuits
from appliance.training.styles import PAPER_LIKE
from tests.support.floor import Floor
from tests.support.game_logs import CIRCLES, OPENING, log_game, open_log
from tests.support.roles import as_csv, clip_of
from tests.support.stored import LOGS

MARKUP = "<script>$\\x$</script>"


@pytest.fixture(scope="module")
def clips():
    return play_games([PAPER_LIKE] * 2, 3, 25, seed=200).clips


@pytest.fixture
def tracks(clips, tmp_path):
    (tmp_path / "tracks.csv").write_text(as_csv(clips))
    return tmp_path / "tracks.csv"


def run(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def page_of(*arguments, folder):
    run("report", *arguments, "--out", folder / "report.html")
    page = (folder / "report.html").read_text()
    charts = "".join(base64.b64decode(svg).decode() for svg in re.findall(r"base64,([^\"]+)", page))
    return page, charts


def test_the_scores_are_those_of_the_guesses_written(tracks, tmp_path):
    figures = json.loads(run("roles", tracks, "--out", tmp_path / "out.csv", "--json").stdout)
    given, found = (list(csv.reader(p.read_text().split())) for p in (tracks, tmp_path / "out.csv"))
    assert found[0] == ["session", "t", "id", "p_tagger", "guess"]
    assert [row[:3] for row in found] == [row[:3] for row in given]
    right = sum(one[-1] == other[-1] for one, other in zip(given, found, strict=True))
    assert figures["accuracy"] == right / 3000 > 0.85
    assert f"{right / 30:.2f} %" in run("roles", tracks).stdout


def test_assigned_roles_do_not_change_the_guesses(tracks, tmp_path):
    run("roles", tracks, "--out", tmp_path / "with.csv")
    tracks.write_text(tracks.read_text().replace(",role", ",note"))
    assert "no roles to score" in run("roles", tracks, "--out", tmp_path / "without.csv").stdout
    assert (tmp_path / "with.csv").read_text() == (tmp_path / "without.csv").read_text()


def test_roles_needs_no_extra_and_report_says_that_it_does(tracks):
    absent = "dict.fromkeys(['pandas', 'matplotlib', 'sklearn', 'jinja2'])"
    code = f"import sys; sys.modules.update({absent}); from appliance.cli import main; main()"
    for command, status, said in (("roles", 0, "Accuracy"), ("report", 2, "analysis extra")):
        arguments = [sys.executable, "-c", code, command, tracks, "--out", tracks.parent / "out"]
        done = subprocess.run(arguments, capture_output=True, text=True)
        assert (done.returncode, said in done.stdout + done.stderr) == (status, True)


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        ({"xy": 100}, [], "in metres"),
        ({"t": 1000}, [], "t in seconds"),
        ({}, ["--field", "1x1"], "Correct --field"),
        ({}, ["--field", "six"], "as in 7x6"),
        ({}, ["--cues", "boundary"], "Give --model paper"),
    ],
)
def test_mistakes_are_named(clips, tracks, change, options, cause):
    scaled = {name: getattr(clips[0], name) * factor for name, factor in change.items()}
    tracks.write_text(as_csv([replace(clips[0], **scaled)]))
    assert cause in run("roles", tracks, *options, status=2).stderr


@pytest.mark.parametrize("command", ["roles", "report"])
def test_the_input_is_never_overwritten(tracks, command):
    for source in (tracks, tracks.parent):
        assert "left as it is" in run(command, source, "--out", tracks, status=2).stderr


def test_an_id_is_not_written_as_a_formula(clips, tracks, tmp_path):
    tracks.write_text(as_csv([replace(clips[0], ids=("-1", "=1+1", '"Ann, B"'))]))
    run("roles", tracks, "--out", tmp_path / "out.csv")
    rows = csv.DictReader((tmp_path / "out.csv").read_text().splitlines())
    assert {row["id"] for row in rows} == {"-1", "'=1+1", "Ann, B"}


def test_the_report_is_whole_and_keeps_text_as_text(clips, tracks, tmp_path):
    tracks.write_text(as_csv([clips[0], replace(clips[1], name=MARKUP, ids=(MARKUP, "b", "c"))]))
    page, charts = page_of(tracks, folder=tmp_path)
    for title in (
        *("Occupancy by role", "Speed", "Relative direction", "Distance to all runners"),
        *("Distance to the nearest runner", "Sweep of a", "Cue ablation", "Results per session"),
        *("Probability around a tag: paper", "Threshold sweep", "Model comparison", "Each player"),
        "Boundary response",
    ):
        assert f"<h3>{title}</h3>" in page
    assert "<script" not in page + charts
    assert "&lt;script&gt;$\\x$" in page and "&lt;script&gt;$\\x$" in charts
    assert not re.search(r'(src|href)="(?!data:|#)', page)
    for model in ("paper", "temporal"):
        figures = json.loads(run("roles", tracks, "--model", model, "--json").stdout)
        assert f"<td>{figures['confusion']['tagger_as_tagger']:,}</td>" in page
    assert f"<strong>{percent(figures['right_frames'])}</strong> of frames have the right" in page


def test_a_log_without_positions_gives_its_events(tmp_path):
    game = log_game(tmp_path / "games", tracks=False)
    lines = (game / "events.csv").read_text().splitlines()
    added = ["0.5,activity,huddling,,,", "1.0,breakdown_began,roles_ignored,,,"]
    (game / "events.csv").write_text("\n".join([*lines[:-1], *added, lines[-1], ""]))
    page, charts = page_of(game, folder=tmp_path)
    assert "Group ignores the roles" in page and "Huddling" in charts
    assert "Occupancy" not in page
    assert "no positions" in run("roles", game, status=2).stderr


def test_a_log_and_its_export_are_read_alike(tmp_path):
    game = log_game(tmp_path / "games", tracks=True)
    run("logs", "export", tmp_path / "study", "--logs", tmp_path / "games")
    (logged,), (exported,) = (load_clips(path, True) for path in (game, tmp_path / "study"))
    assert logged.field == exported.field == (7, 6)
    assert logged.events == exported.events != ()
    assert (logged.xy.tolist(), logged.role.tolist()) == (
        exported.xy.tolist(),
        exported.role.tolist(),
    )


def test_each_players_figures():
    # The first runs at 2 m/s and is the tagger for 4 of 10 s; the second stands.
    rows = [
        (k / 10, n, k / 5 * (n == 1), 0, (n == 1) == (k < 40)) for k in range(101) for n in (1, 2)
    ]
    first, second = summarise_game(clip_of(rows), True).players
    assert first[1:] == pytest.approx((10, 4, 1, 0, 20))
    assert second[1:] == pytest.approx((10, 6, 0, 1, 0))


def test_pauses_and_freezes_are_no_part_of_the_figures(tmp_path):
    # Rounds from 1 to 5.8 s and from 12.8 to 17.4 s, with a pause between them.
    game = shutil.copytree(LOGS / "game-000001", tmp_path / "game")
    scored = sum(json.loads(run("roles", game, "--json").stdout)["confusion"].values())
    assert scored == 3 * (24 + 23) - (9 + 16)
    for _ in ("with positions", "without"):
        (prepared,) = prepare(load_clips(game, True, keep_empty=True), "", None, False)
        play = summarise_game(prepared.clip, True)
        figures = [seconds for one in play.players for seconds in one[1:3]]
        assert figures == pytest.approx([9.4, 4.8, 9.4, 0, 9.4, 4.6])
        frozen = [one[1:] for one in play.spells if one.what == "frozen" and one.end > one.start]
        assert frozen == [("2", 4.0, 5.8), ("2", 14.2, 17.4)]
        page, charts = page_of(game, folder=tmp_path)
        assert "<strong>0:09</strong> of play" in page and "Play stopped" in charts
        assert "around a tag" not in page
        (game / "tracks.csv").unlink(missing_ok=True)


@pytest.mark.parametrize("source", ["kinect", "recording"])
def test_roles_that_the_players_never_saw_are_named_as_such(tmp_path, source):
    game = tmp_path / "games"
    with open_log(game, source, tracks=True) as log:
        for tick in range(60):
            log.add(Scene(tick / 20, CIRCLES), [] if tick else OPENING, 7)
    said, (page, _) = run("roles", game).output, page_of(game, folder=tmp_path)
    assert ("never saw" in said) == ("never saw" in page) == (source == "recording")


def test_a_file_that_marks_only_its_taggers_is_refused(tracks):
    tracks.write_text(tracks.read_text().replace("runner", ""))
    assert "no row says runner" in run("roles", tracks, status=2).stderr


def test_scores_on_simulated_games_say_so():
    assert "1 session, simulated" in run("roles", LOGS).stdout


def test_a_fitted_model_learns_what_the_shipped_one_gets_wrong(tracks, tmp_path):
    # Here the one who is run down is labelled the tagger.
    chases = [replace(c, role=1 - c.role) for c in pursuits("run_down", 40, 2, 3, 200)]
    model, rest = tmp_path / "roles.npz", tmp_path / "rest.csv"
    tracks.write_text(as_csv(chases[:20]))
    rest.write_text(as_csv(chases[20:]))
    run("fit-roles", tracks, "--out", model)
    shipped, fitted = (
        json.loads(run("roles", rest, "--json", *more).stdout) for more in ([], ["--using", model])
    )
    assert shipped["right_frames"] < 0.3 and fitted["right_frames"] > 0.7
    low, high = fitted["intervals"]["right_frames"]
    assert low < fitted["right_frames"] < high and fitted["right_frames_by_chance"] == 0.5
    assert (
        "Give --model temporal"
        in run("roles", rest, "--model", "paper", "--using", model, status=2).stderr
    )
    model.write_bytes(model.read_bytes()[:-40])
    assert "no role model" in run("roles", rest, "--using", model, status=2).stderr
    assert "left as it is" in run("fit-roles", tracks, "--out", rest, status=2).stderr


def test_a_report_infers_no_tags_where_nobody_chases(tracks, tmp_path):
    tracks.write_text(as_csv(pursuits("strolling", 2, 8, 40, 200)).replace(",role", ",note"))
    options = "--out", tmp_path / "r.html", "--numbers", tmp_path / "r.csv", "--json"
    tables = json.loads(run("report", tracks, *options, "--figures", tmp_path / "svg").stdout)
    assert (tables["overview"][0]["tags"], tables["overview"][0]["breakdowns"]) == (0, None)
    assert "overview,1,tags,0\n" in (tmp_path / "r.csv").read_text()
    assert "<svg" in (tmp_path / "svg/each-player.svg").read_text()


@pytest.mark.parametrize("shift", [(-3, -1.65), (0, -3.3), (-40, -40)])
def test_a_field_may_have_negative_coordinates(clips, tracks, shift):
    options = "--model", "paper", "--field", "6x3.3", "--json"
    expected = json.loads(run("roles", tracks, *options).stdout)["accuracy"]
    tracks.write_text(as_csv([replace(clip, xy=clip.xy + shift) for clip in clips]))
    assert json.loads(run("roles", tracks, *options).stdout)["accuracy"] == pytest.approx(
        expected, abs=0.004
    )


def test_the_papers_c_and_proximity_term_change_its_guesses(tracks):
    options = [], ["--centre", 60], ["--centre", 20], ["--proximity"]
    plain, same, *others = (
        run("roles", tracks, "--model", "paper", *one).stdout for one in options
    )
    assert plain == same and plain not in others


def test_roles_and_report_leave_out_games_without_taggers(tmp_path):
    def logged(name, *modes):
        floor = Floor(countdown=1)
        with open_log(tmp_path / name, "simulation", tracks=True) as log:
            for tick in range(200 * len(modes)):
                floor.host.mode, known = modes[tick // 200], len(floor.events)
                for number in (1, 2, 3):
                    floor.put(number, 2 * number - 0.5, 3 + math.sin(tick / 20 + number))
                if tick == 300:  # someone who is in the second game alone
                    floor.put(4, 1, 1)
                floor.play()
                log.add(floor.scene, floor.events[known:], 0)
        return tmp_path / name

    mixed, other = logged("mixed", "classic", "paint"), logged("other", "statues")
    result = run("roles", mixed, "--json")
    assert json.loads(result.stdout)["rows"] == 600 and "Left out 700 rows" in result.stderr
    assert "only games without taggers" in run("roles", other, status=2).stderr
    tables = json.loads(run("report", other, "--out", tmp_path / "report.html", "--json").stdout)
    assert any("without taggers" in one["note"] for one in tables["notes"])
    assert (tables["overview"][0]["tags"], "right_frames" in tables["overview"][0]) == (0, False)
    assert tables["overview"][0]["seconds"] == pytest.approx(6, abs=0.2)
