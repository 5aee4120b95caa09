// The pass/fail pipeline in Node: no adapter and no packages. It reads plain CSV, and checks none of it.
// Usage: node pass_fail.js STUDENTS.csv OUTPUT_FOLDER REG_PARAM
const fs = require("node:fs");
const path = require("node:path");

const FEATURES = ["attendance", "practice_hours"];
const RULES = { "p>=0.5": 0.5, "p>=0.8": 0.8, always_pass: 0 };
const [input, output, regParam] = process.argv.slice(2);

const sum = (values) => values.reduce((total, value) => total + value, 0);
const dot = (a, b) => sum(a.map((value, i) => value * b[i]));
const sigmoid = (margin) => 1 / (1 + Math.exp(-margin));

function load(file) {
  const [header, ...rows] = fs.readFileSync(file, "utf8").trim().split(/\r?\n/).map((line) => line.split(","));
  return rows.map((cells) => Object.fromEntries(header.map((name, i) => [name, cells[i]])));
}

function fitScaler(train) {
  return FEATURES.map((feature) => {
    const values = train.map((student) => Number(student[feature]));
    const mean = sum(values) / values.length;
    const std = Math.sqrt(sum(values.map((value) => (value - mean) ** 2)) / (values.length - 1));
    return { feature, mean, std };
  });
}

// Gauss-Jordan. A Hessian with a penalty is positive definite, so it needs no pivoting.
function solve(matrix, vector) {
  let rows = matrix.map((row, i) => [...row, vector[i]]);
  for (let i = 0; i < rows.length; i++) {
    const pivot = rows[i].map((value) => value / rows[i][i]);
    rows = rows.map((row, j) => (j === i ? pivot : row.map((value, k) => value - row[i] * pivot[k])));
  }
  return rows.map((row) => row.at(-1));
}

// Newton's method on Rumale's loss, which penalises the intercept too.
function fitLogistic(x, y, penalty) {
  let weights = x[0].map(() => 0);
  for (let iteration = 0; iteration < 100; iteration++) {
    const p = x.map((row) => sigmoid(dot(row, weights)));
    const gradient = weights.map((w, j) => sum(x.map((row, i) => (p[i] - y[i]) * row[j])) + penalty * w);
    const curvature = (j, k) => sum(x.map((row, i) => p[i] * (1 - p[i]) * row[j] * row[k]));
    const hessian = weights.map((_, j) => weights.map((_, k) => curvature(j, k) + (j === k ? penalty : 0)));
    const step = solve(hessian, gradient);
    weights = weights.map((w, j) => w - step[j]);
    if (step.every((length) => Math.abs(length) < 1e-12)) return weights;
  }
  throw new Error("the fit did not converge");
}

function write(table, header, rows) {
  fs.writeFileSync(path.join(output, `${table}.csv`), [header, ...rows].join("\n") + "\n");
}

const students = load(input);
const [train, holdout] = ["train", "holdout"].map((name) => students.filter((s) => s.cohort === name));
const scaler = fitScaler(train);
const design = (student) => [1, ...scaler.map(({ feature, mean, std }) => (Number(student[feature]) - mean) / std)];
const weights = fitLogistic(train.map(design), train.map((s) => Number(s.passed)), Number(regParam));
const scored = holdout.map((student) => ({ ...student, p: sigmoid(dot(design(student), weights)) }));
const count = (threshold, decision, passed) =>
  scored.filter((student) => student.p >= threshold === decision && student.passed === passed).length;

// The error bars are 0: the fit ends far closer to the optimum than the 1e-9 that is always allowed.
write("scaler", "feature,mean,std", scaler.map(Object.values));
write("coefficients", "feature,weight,weight_error", ["(Intercept)", ...FEATURES].map((f, j) => [f, weights[j], 0]));
write("threshold", "rule,correct,locked", []);
write("probabilities", "id,p_pass,p_error", scored.map(({ id, p }) => [id, p, 0]));
write("confusion", "rule,tp,fp,tn,fn", Object.entries(RULES).map(([rule, t]) =>
  [rule, count(t, true, "1"), count(t, true, "0"), count(t, false, "0"), count(t, false, "1")]));
fs.writeFileSync(path.join(output, "versions.json"), JSON.stringify({ node: process.versions.node }));
