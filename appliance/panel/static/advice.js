// What the teacher might tell the class just now.

import { clock, t } from "./parts.js";

export function ruleOf(mode, status) {
  const tag = t("The sun is the tagger. Circles tag, hands do not.");
  const rules = {
    classic: tag,
    several: tag,
    rounds: tag,
    freeze: `${tag} ${t("Free a frozen friend with your circle.")}`,
    gather: t("Fetch the star with your picture, and win the trophy together."),
    paint: t("Jog to paint in your team's colour. Circles that touch do not paint."),
    ball: t("When a ball's trail leads to you, push it toward the goal of your colour."),
    islands: t("Walk to an island before the tide comes in. Each needs one child for each dot."),
    statues: t("Move to the music, and keep still when it stops."),
  };
  if (Object.hasOwn(rules, mode)) return rules[mode];
  return (mode === status.mode && status.hint) || "";
}

export function groupsInWords({ turn, pause_cause: pause }) {
  if (!turn) return "";
  if (pause === "crowded") return t("Children with a letter wait beyond the line.");
  if (turn.is_beginning) return t("Call group {name}.", { name: turn.group });
  const values = { name: turn.group, next: turn.next_group, time: clock(turn.seconds_left) };
  return t("Group {name} plays. Group {next} is next, in {time}.", values);
}
