
"use strict";
// Whatever came from the capture reaches the document as a text node, never as markup.
const report = JSON.parse(document.getElementById("data").textContent);
const byId = id => document.getElementById(id);
const isOrdinary = mark => mark === "request" || mark === "response";
const isTrouble = mark => !isOrdinary(mark) && mark !== "cm";

function html(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
  element.append(...children);
  return element;
}

function extent(values, leastSpan) {
  const low = Math.min(...values);
  return [low, Math.max(...values, low + leastSpan)];
}

/** About four round values between two, with their step. */
function ticks([low, high], leastStep) {
  const rough = Math.max((high - low) / 5, leastStep);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find(factor => factor * power >= rough);
  const values = [];
  for (let value = Math.ceil(low / step) * step; value <= high; value += step) values.push(value);
  return {values, step};
}

/** Round times within a range, each with its label. */
function timeTicks(range) {
  const {values, step} = ticks(range, 1000);
  const decimals = Math.max(0, 9 - Math.floor(Math.log10(step)));
  return values.map(nanos => [nanos, (nanos / 1e9).toFixed(decimals) + " s"]);
}
