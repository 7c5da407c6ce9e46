const form = document.querySelector("form");
const [working, status, error, result, notes] = ["working", "status", "error", "result", "notes"]
  .map((id) => document.getElementById(id));
const bar = working.querySelector("progress");
const submit = form.querySelector("button");
const TEXT = /\.(srt|vtt|sbv|ass|ssa|json|txt|md|csv|tsv|xlsx|eaf|textgrid|cha|stm|docx|pdf)$/i;
const POLL_MILLISECONDS = 400;
let run = null; // {abort, job, mediaUrl}, from the upload until the next one

function forget() {
  if (!run) return;
  run.abort.abort();
  if (run.job) fetch(run.job, { method: "DELETE", keepalive: true }).catch(() => {});
  if (run.mediaUrl) URL.revokeObjectURL(run.mediaUrl);
  run = null;
}

function show(message, { busy = false, share = 0, fault = "" } = {}) {
  if (status.textContent !== message) status.textContent = message;
  error.textContent = fault;
  working.hidden = !busy;
  submit.disabled = busy;
  if (share) bar.value = share;
  else bar.removeAttribute("value");
}

async function call(url, options) {
  const response = await fetch(url, options).catch((fault) => {
    throw fault.name === "AbortError" ? fault : new Error("hgf is not answering. Is it still running?");
  });
  const body = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(body.detail ?? `The server answered ${response.status}.`);
  return body;
}

async function predict() {
  forget();
  result.hidden = true;
  const [recording, transcript] = [form.recording.files[0], form.transcript.files[0]];
  const mine = (run = { abort: new AbortController() });
  const { signal } = mine.abort;
  try {
    if (!recording && !transcript) throw new Error("Choose a recording, a transcript or both.");
    if ((recording?.size ?? 0) + (transcript?.size ?? 0) > form.dataset.most) {
      throw new Error(`That is past the limit of ${form.dataset.most / 2 ** 30} GiB. Use hgf predict.`);
    }
    show("Sending…", { busy: true });
    let job = await call("/api/jobs", { method: "POST", body: new FormData(form), signal });
    mine.job = `/api/jobs/${job.id}`;
    while (job.state === "waiting" || job.state === "running") {
      const doing = recording && job.progress < 1 ? "Listening…" : "Reading…";
      show(job.state === "waiting" ? "Waiting for its turn…" : doing, { busy: true, share: job.progress });
      await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
      job = await call(mine.job, { signal });
    }
    if (job.error) throw new Error(job.error);
    present(mine, job, recording, (recording ?? transcript).name);
  } catch (fault) {
    if (!signal.aborted) show("", { fault: fault.message });
  }
}

function present(mine, job, recording, name) {
  // The server has deleted its copy, so the timeline plays the file from here.
  mine.mediaUrl = recording && URL.createObjectURL(recording);
  const playing = recording ? `&media_url=${encodeURIComponent(mine.mediaUrl)}` : "";
  result.querySelector("iframe").src = `${mine.job}/result?format=html${playing}`;
  for (const link of result.querySelectorAll("[data-format]")) {
    link.href = `${mine.job}/result?format=${link.dataset.format}`;
    link.download = `${name.replace(/\.[^.]*$/, "")}-emotions.${link.dataset.format}`;
  }
  notes.replaceChildren(...job.notes.map((text) => Object.assign(document.createElement("li"), { textContent: text })));
  result.hidden = false;
  show(`Done: ${name}`);
}

// A format may not suit the result, as WebVTT does not suit turns with no times.
document.getElementById("downloads").addEventListener("click", async (event) => {
  const link = event.target.closest("a");
  if (!link || !event.isTrusted) return;
  event.preventDefault();
  const response = await fetch(link.href);
  error.textContent = response.ok ? "" : (await response.json()).detail;
  if (response.ok) link.click();
});

form.addEventListener("submit", (event) => {
  event.preventDefault();
  predict();
});
document.getElementById("stop").addEventListener("click", () => {
  forget();
  show("Stopped.");
  submit.focus();
});
addEventListener("pagehide", forget);
addEventListener("dragover", (event) => {
  event.preventDefault();
  document.body.classList.add("dragging");
});
addEventListener("dragleave", () => document.body.classList.remove("dragging"));
addEventListener("drop", (event) => {
  event.preventDefault();
  document.body.classList.remove("dragging");
  const chosen = { recording: new DataTransfer(), transcript: new DataTransfer() };
  for (const file of event.dataTransfer.files) {
    chosen[TEXT.test(file.name) ? "transcript" : "recording"].items.add(file);
  }
  if (Object.values(chosen).some(({ files }) => files.length > 1)) {
    error.textContent = "Drop one recording and one transcript at most.";
  } else if (event.dataTransfer.files.length) {
    for (const [name, { files }] of Object.entries(chosen)) form[name].files = files;
    predict();
  }
});
