"""What staff have ordered, in words."""

from appliance.ipc.status import Controls, LessonOffer, LessonStatus, SettingsStatus, Status
from appliance.system.terminal import duration, row


def programme_rows(controls: Controls | Status) -> list[tuple[str, str]]:
    rows = []
    if lesson := controls["lesson"]:
        rows.append(("lesson", _lesson(lesson)))
    if last := controls["last_lesson"]:
        end = "finished" if last["is_complete"] else "was stopped"
        totals = "{minutes_played:g} minutes, and ran {metres_run} m".format(**last)
        rows.append(("lesson", f"{last['name']} {end}; the group played {totals}"))
    if session := controls["session"]:
        rows.append(("session", f"{duration(session['seconds_left'])} left"))
    return rows


def settings_text(settings: SettingsStatus) -> str:
    text = "Rounds of {round_seconds:g} s, volume {volume:g}, language {language}".format(
        **settings
    )
    return f"{text}, calm mode {'on' if settings['calm'] else 'off'}."


def lessons_text(lessons: list[LessonOffer]) -> str:
    indent = max(len(lesson["name"]) for lesson in lessons) + 2
    return "\n".join(row(lesson["name"], _plan(lesson), indent) for lesson in lessons)


def _plan(lesson: LessonOffer) -> str:
    games = ", ".join(f"{step['mode']} {step['seconds'] / 60:.3g}" for step in lesson["steps"])
    return f"{lesson['seconds'] / 60:.3g} minutes with rests: {games}"


def _lesson(lesson: LessonStatus) -> str:
    left = duration(lesson["step_seconds_left"])
    state = {
        "waiting": f"{lesson['mode']} starts once the class is on the field",
        "playing": f"game {lesson['step']} of {lesson['steps']} is {lesson['mode']}, for {left}",
        "resting": f"{lesson['next_mode']} starts in {left}",
    }[lesson["state"]]
    return f"{lesson['name']}, {duration(lesson['seconds_left'])} left; {state}"
