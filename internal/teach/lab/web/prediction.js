import {byId, make} from "./dom.js";
import {note, recall} from "./notebook.js";

// A prediction is about the settings that its lesson starts with, so only a run with those judges it.
const keyOf = lesson => "prediction " + lesson.name;

// predictionOf keeps the choice by its words, which outlast a change to the order of the choices.
function predictionOf(lesson) {
  const kept = recall(keyOf(lesson));
  return lesson.prediction.choices?.includes(kept?.choice) ? kept : {};
}

export function showQuestion(setup, onChoice) {
  const {lesson} = setup, {choices, prompt} = lesson.prediction;
  byId("prediction").hidden = !choices;
  byId("prompt").textContent = prompt;
  byId("premise").textContent = `The question is about the settings that the lesson starts with. ${setup.asWritten().settings.join("; ")}.`;
  byId("choices").replaceChildren(...(choices ?? []).map((choice, i) => {
    const onchange = () => {
      note(keyOf(lesson), {choice});
      onChoice();
    };
    return make("label", {}, make("input", {type: "radio", name: "prediction", value: i, onchange}), choice);
  }));
}

export function judge(ran) {
  const {choice} = predictionOf(ran.lesson);
  if (choice && ran.isAsWritten) note(keyOf(ran.lesson), {choice, isJudged: true});
}

export const forgetPrediction = lesson => note(keyOf(lesson), null);

// awaitsVerdict says that the explanation would give the answer away.
export function awaitsVerdict(lesson) {
  const {choice, isJudged} = predictionOf(lesson);
  return Boolean(choice) && !isJudged;
}

// showPrediction brings the choices and the verdict up to date with the controls, and with the setup whose result is on show.
export function showPrediction(setup, ran) {
  const {choice, isJudged = false} = predictionOf(setup.lesson);
  if (isJudged && byId("choices").contains(document.activeElement)) byId("run").focus({preventScroll: true});
  byId("choices").querySelectorAll("input").forEach((input, i) =>
    Object.assign(input, {checked: setup.lesson.prediction.choices[i] === choice, disabled: isJudged}));
  byId("again").hidden = !isJudged;
  byId("departed").hidden = isJudged || setup.isAsWritten;
  const isPutOff = awaitsVerdict(setup.lesson) && Boolean(ran) && !ran.isAsWritten;
  byId("as-asked").hidden = !isPutOff;
  announce(isJudged ? verdictView(setup.lesson, choice, ran) : isPutOff ? putOffView(ran) : null);
}

// announce leaves the same words alone, since a screen reader reads the verdict whenever it is written.
function announce(view) {
  if (byId("verdict").textContent !== (view?.textContent ?? "")) byId("verdict").replaceChildren(...view ? [view] : []);
}

const sign = text => make("span", {ariaHidden: "true"}, text + " ");

function verdictView(lesson, choice, ran) {
  const answer = lesson.prediction.choices[lesson.prediction.answer], isRight = choice === answer;
  if (ran && !ran.isAsWritten) {
    return make("p", {className: "earlier"}, make("b", {}, "This run has other settings than the question: "), ran.changes.join("; ") + ". ",
      `With those of the question, you predicted “${choice}”, `, isRight ? "which was right." : `and the answer was “${answer}”.`);
  }
  return isRight
    ? make("p", {className: "right"}, make("b", {}, sign("✓"), "Your prediction was right: "), answer)
    : make("p", {className: "wrong"}, make("b", {}, sign("✗"), "Not as you predicted. "), `You chose “${choice}”. `, make("b", {}, "The answer is: "), answer);
}

const putOffView = ran => make("p", {className: "earlier"},
  make("b", {}, "Your prediction is not judged yet. "), `This run has other settings than the question: ${ran.changes.join("; ")}.`);
