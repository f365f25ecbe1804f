import {byId} from "./dom.js";

export function showProgress(text, isRunning, share) {
  const bar = document.querySelector("progress");
  if (!isRunning && document.activeElement === byId("cancel")) byId("run").focus({preventScroll: true});
  byId("status").textContent = text;
  byId("cancel").disabled = bar.hidden = !isRunning;
  share ? bar.value = share : bar.removeAttribute("value");
}

export const showNews = news =>
  showProgress((news.state === "queued" ? "Waiting" : "Running") + (news.text ? ": " + news.text : "…"), true, news.done_share);
