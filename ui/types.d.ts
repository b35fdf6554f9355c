// Generated from src-tauri/src/desktop/protocol.rs. Do not edit.

export type About = {
/**
 * As the notes mostly spell it.
 */
name: string,
/**
 * Those that mention it or one of its other names, oldest first.
 */
notes: Array<NoteView>,
/**
 * How many more there are past the limit.
 */
untold: number, other_names: Array<OtherName>,
/**
 * Closest first.
 */
related: Array<RelatedName>,
/**
 * Oldest first.
 */
story: Array<Event>, };

export type Acceptance = { kind: Kind, approved: number, dismissed: number, };

export type ActionView = { label: string, field: Field | null,
/**
 * The notes that the user may untick.
 */
members: Array<string>, };

export type Activity = { state: State,
/**
 * What it is doing or waiting for, in plain words.
 */
text: string, progress: Progress | null, };

export type Answers = { route: Route | null, snapshot: Snapshot, past: Past, projects: ProjectsReport, preview: Preview, approve: Preview, typeset: Array<Array<Prose>>, notes: Listing, related: Array<Surroundings>, positions: Array<Surroundings>, search: Array<string>, about: About, names: Array<string>, deleted: Array<DeletedNote>, versions: Versions, restore: Restored, config: Config, survey: Survey, pick: string | null, judge: JudgeStatus, questions: Array<OpenQuestion>, "gguf-offers": GgufOffers, "sync-status": SyncStatus, "has-passphrase": boolean, connections: Array<Connection>, "preview-connection": Array<SettingsChange>, };

export type App = { start_at_login: boolean,
/**
 * The command that opens a note's file. Empty for an editor that is installed.
 */
editor: string, };

export type Briefing = { changed: Array<BriefingLine>, learned: Array<BriefingLine>,
/**
 * The three findings that matter most.
 */
matters: Array<BriefingLine>, };

export type BriefingLine = { text: string,
/**
 * Never empty.
 */
evidence: Array<Citation>,
/**
 * How many more there are than `evidence` lists.
 */
more: number, };

export type Choice = {
/**
 * From 1.
 */
action: number,
/**
 * The edited value of the action's field.
 */
value: string | null,
/**
 * Members that were unticked.
 */
skip: Array<string>, };

export type Citation = { of: Cited,
/**
 * A note's or finding's id, or a project's name.
 */
id: string, label: string,
/**
 * A note's file and line, or its topic. A finding's project.
 */
place: string, };

export type Cited = "note" | "finding" | "project";

export type Client = "claude-code" | "claude-desktop" | "cursor" | "vscode" | "windsurf" | "zed" | "gemini-cli" | "codex";

export type Config = { sources: Sources, projects: { [key in string]?: Project }, conversations: Conversations, findings: Findings, models: ModelSettings, judge: JudgeSettings, sync: SyncSettings, schedule: Schedule, notifications: Notifications, app: App, };

export type Connection = { client: Client, label: string,
/**
 * The client has a settings folder on this machine.
 */
installed: boolean, state: ConnectionState,
/**
 * Why it is broken.
 */
problems: Array<Problem>,
/**
 * What is left for the user to allow, once it is connected.
 */
advice: Array<string>, };

export type ConnectionState = "disconnected" | "connected" | "broken";

export type Consent = {
/**
 * The value for `judge.may_send_notes_to`.
 */
recipient: string, statement: string, given: boolean, };

export type Conversations = {
/**
 * The user agrees that what they typed to their agents is read and kept.
 */
enabled: boolean,
/**
 * Folders of Claude Code's transcripts, to read in place of the agents' usual ones.
 */
folders: Array<string>, };

export type DeletedNote = {
/**
 * When it was first missed.
 */
deleted: string, id: string, topic: string, project: string | null, created: string | null, text: string, source: string, tags: Array<string>, cites: Array<string>, origin: Origin, } & ({ offset: number, } | { path: string, line: number, });

export type Diff = { source: string,
/**
 * The topic or file before, or `None` for something added.
 */
from: string | null,
/**
 * The topic or file after, or `None` for something retired.
 */
to: string | null,
/**
 * Lines that start with `-`, `+` or a space, and `…` between hunks.
 */
diff: string, };

export type Download = {
/**
 * The model and file that are arriving now.
 */
name: string, file_bytes: number,
/**
 * Over all files of this fetch.
 */
done: number, total: number, };

export type Element = "paragraph" | "heading" | "quote" | "code-block" | "bullets" | "steps" | "item" | "number" | "table" | "row" | "cell" | "rule" | "code" | "emphasis" | "strong" | "link" | "address";

export type Event = { kind: EventKind, when: string | null, project: string | null,
/**
 * A topic, or a commit with its subject.
 */
place: string,
/**
 * The heading that the note opens with or stands under.
 */
title: string | null,
/**
 * What the note says or said of the name, or what the commit did to it.
 */
text: string, note: string | null, remarks: Array<Remark>, };

export type EventKind = "note" | "commit" | "rewritten" | "deleted";

export type Evidence = { "view": "code", hunks: Array<Hunk>, } | { "view": "pair" } | { "view": "list", facts: Array<string>, } | { "view": "timeline", terms: Array<Term>, } | { "view": "topics", sides: Array<TopicSide>, };

export type ExamResult = "passed" | "failed" | "unfinished";

export type Field = { kind: FieldKind, value: string, };

export type FieldKind = "text" | "topic" | "tag" | "name";

export type Finding = { id: string, kind: Kind, status: Status,
/**
 * The estimated chance that this user accepts it.
 */
confidence: number, title: string, summary: string, project: string | null, notes: Array<NoteView>, marks: Array<Mark>, evidence: Evidence, detail: Record<string, unknown>, actions: Array<ActionView>, raised: string, decided: string | null, snoozed_until: string | null,
/**
 * Why it came back after a dismissal.
 */
reopened: string | null,
/**
 * Who wrote a theme's name or the entry's text, if helix-bg did not make it from the notes.
 */
worded_by: WordedBy | null, urgent: boolean,
/**
 * It may be approved in bulk.
 */
bulk: boolean, };

export type Findings = { disabled: Array<Kind>, snooze_days: number, };

export type GgufOffer = { name: string, path: string, bytes: number,
/**
 * The program that keeps it.
 */
keeper: string, };

export type GgufOffers = {
/**
 * Those that fit in memory, largest first.
 */
found: Array<GgufOffer>,
/**
 * Absent if it is there already, or if the machine is too small for any.
 */
download: GgufOffer | null,
/**
 * Why no GGUF file can run here.
 */
obstacle: string | null, };

export type Hunk = { commit: string, subject: string, when: string, path: string,
/**
 * Lines that start with `-`, `+` or a space.
 */
diff: string, };

export type JudgeKind = "none" | "gguf" | "server" | "mcp" | "headless";

export type JudgeSettings = { kind: JudgeKind, gguf: string | null,
/**
 * Of a server with a chat API.
 */
address: string | null,
/**
 * Which of the server's or the agent's models to use.
 */
model: string | null,
/**
 * Claude Code's program, if it is not `claude` on the `PATH`.
 */
command: string | null,
/**
 * The user's consent. It names the recipient, so that it lapses when that changes.
 */
may_send_notes_to: string | null,
/**
 * The cap for a judge that sends notes off the machine.
 */
questions_per_day: number, seconds_per_pass: number, seconds_per_question: number, };

export type JudgeStatus = { kind: JudgeKind,
/**
 * Which judge is set and how it did, in a sentence or two.
 */
summary: string,
/**
 * Of the task that it must pass to be asked anything.
 */
exam: ExamResult,
/**
 * Present if it takes notes off the machine.
 */
consent: Consent | null,
/**
 * Unknown until the judge has been reached.
 */
name: string | null,
/**
 * Of each task that it has begun, `pair` first.
 */
scores: Array<TaskScore>, today: Usage, total: Usage, open: number,
/**
 * Why it was last given up on.
 */
trouble: string | null,
/**
 * When a background pass will ask it again, if it left questions open.
 */
resumes: string | null, };

export type Kind = "decay" | "contradiction" | "drift" | "theme" | "cross-project" | "duplicate" | "overlap" | "link" | "gap" | "pattern" | "quality" | "digest" | "proposal" | "rule" | "incoming" | "restore";

export type ListedNote = { links: Array<string>,
/**
 * `None` for an entry that helix-bg added.
 */
score: Score | null, related?: Array<string>,
/**
 * Its place on the map, in the unit square.
 */
position?: [number, number], id: string, topic: string, project: string | null, created: string | null, text: string, source: string, tags: Array<string>, cites: Array<string>, origin: Origin, } & ({ offset: number, } | { path: string, line: number, });

export type Listing = { notes: Array<ListedNote>, problems: Array<Problem>, };

export type Load = { project: string, agent: string,
/**
 * An estimate, of all the files.
 */
tokens: number, files: Array<LoadedFile>, };

export type LoadLimit = { used: number, most: number, unit: LoadUnit,
/**
 * The agent drops what is past it. Otherwise it only warns.
 */
cuts: boolean, };

export type LoadUnit = "tokens" | "lines";

export type LoadedFile = { path: string, tokens: number,
/**
 * The lines past the agent's limit, which it never sees.
 */
lost_lines: number, limit: LoadLimit | null, };

export type Machine = {
/**
 * A hash of its public key, for people to compare.
 */
id: string,
/**
 * What it calls itself, which proves nothing.
 */
name: string,
/**
 * It is this machine, or the user has said that it is theirs.
 */
known: boolean,
/**
 * When its latest bundle was made, by its own clock.
 */
made: string | null, };

export type Mark = { note: string, text: string, };

export type ModelRole = "runtime" | "embedding" | "inference" | "generative";

export type ModelSettings = {
/**
 * Use the generative model, if it is present.
 */
generative: boolean,
/**
 * Any GGUF file, instead of the default model.
 */
gguf: string | null,
/**
 * How long one pass may spend generating.
 */
generative_seconds: number, };

export type ModelState = "ready" | "missing" | "damaged" | "unsupported";

export type ModelStatus = { role: ModelRole, name: string,
/**
 * Unknown for the user's own GGUF file.
 */
licence: string | null,
/**
 * The model's folder, or its one file.
 */
path: string, state: ModelState,
/**
 * False for the generative model, without which every check still runs.
 */
required: boolean,
/**
 * What `fetch` would download. Zero if the model is ready, or if fetching cannot mend it.
 */
download_bytes: number,
/**
 * The cause and the mend, unless it is ready.
 */
message: string | null, };

export type NoteVersion = {
/**
 * From 1.
 */
number: number, when: string, change: VersionChange,
/**
 * `None` once it was deleted.
 */
note: NoteView | null,
/**
 * From the version before. Lines start with `-`, `+` or a space, and `…` stands between hunks.
 */
diff: string,
/**
 * It says something other than the note does now.
 */
can_restore: boolean, };

export type NoteView = { id: string, topic: string, project: string | null, created: string | null, text: string, source: string, tags: Array<string>, cites: Array<string>, origin: Origin, } & ({ offset: number, } | { path: string, line: number, });

export type Notifications = { enabled: boolean, per_day: number, min_confidence: number, hide_note_text: boolean, };

export type OpenQuestion = { task: string,
/**
 * Its first few notes or turns.
 */
parts: Array<QuestionPart>, };

export type Origin = "written" | "machine" | "insight";

export type OtherName = { name: string, project: string | null,
/**
 * The repository links the two. Otherwise the user has said that they mean the same.
 */
is_rename: boolean, };

export type Overview = { sources: Array<SourceView>, pending: number, last_pass: Pass | null, acceptance: Array<Acceptance>, };

export type Pass = { finished: string, stats: Stats, problems: Array<Problem>, repositories: Array<Repository>,
/**
 * When the latest working session will count as ended, if it was still going on.
 */
session_ends: string | null, };

export type Past = { writes: Array<Write>,
/**
 * Snoozed and dismissed findings.
 */
set_aside: Array<Finding>,
/**
 * The themes that were approved, which the map still outlines.
 */
themes: Array<Finding>, };

export type Preview = { changes: Array<Diff>, warnings: Array<string>,
/**
 * The notes that an approval takes out whole.
 */
retired?: Array<string>,
/**
 * The notes whose words it corrects or takes out.
 */
mended?: Array<string>,
/**
 * Its action, after any edit and without the notes that were left out.
 */
action?: ActionView, };

export type Problem = {
/**
 * The file, folder or model at fault.
 */
source: string,
/**
 * The cause and, where there is one, the mend.
 */
message: string, kind: ProblemKind, };

export type ProblemKind = "unreadable" | "damaged-log" | "repository" | "model" | "notice";

export type Progress = { "step": "queued" } | { "step": "reading" } | { "step": "code", project: string, } | { "step": "embedding", done: number, total: number, } | { "step": "comparing", done: number, total: number, } | { "step": "detecting" } | { "step": "judging", done: number, } | { "step": "stored" } | { "step": "wording", done: number, total: number, } | { "step": "awaiting-judge" } | { "step": "exam", done: number, total: number, } | { "step": "asking", done: number, total: number, };

export type Project = { repository: string | null,
/**
 * Never compare its notes with another project's.
 */
private: boolean, muted: Array<Kind>,
/**
 * Discover nothing of it: no instruction file, memory or conversation.
 */
ignore: boolean,
/**
 * Those of `sources.markdown` that are about it, though they are not in its repository.
 */
notes?: Array<string>, };

export type ProjectReport = {
/**
 * `None` for the notes, and the findings, that belong to no one project.
 */
name: string | null, repository: string | null, notes: number, read: Array<SourceRead>,
/**
 * Heaviest first.
 */
loads: Array<Load>,
/**
 * The ids of the pending and snoozed findings that say a note is wrong.
 */
faults: Array<string>,
/**
 * The ids of the others.
 */
suggestions: Array<string>, unchecked: Array<Unchecked>, briefing: Briefing,
/**
 * Oldest first. Each holds until the next, and the last is now.
 */
trend: Array<TrendPoint>, };

export type ProjectsReport = {
/**
 * When the notes were last read. `None` before the first pass.
 */
checked: string | null, briefing: Briefing,
/**
 * The faults of all projects, and the tokens of the heaviest.
 */
trend: Array<TrendPoint>,
/**
 * What was checked in no project.
 */
unchecked: Array<Unchecked>,
/**
 * Those with most faults first.
 */
projects: Array<ProjectReport>, };

export type Prose = { text: string, from: number, to: number, } | { element: Element, children: Array<Prose>, };

export type QuestionPart = {
/**
 * `None` for a turn.
 */
note: string | null, project: string | null, gist: string, };

export type RelatedName = { name: string,
/**
 * In how many of the notes it stands beside the name.
 */
notes: number, };

export type Remark = { kind: RemarkKind, text: string,
/**
 * The words of the other note.
 */
quote: string | null, note: string | null, finding: string | null, };

export type RemarkKind = "stale" | "replaced" | "disputed" | "repeats" | "differs";

export type Remedy = "repository" | "sources" | "findings" | "models" | "judge";

export type Repository = {
/**
 * `None` is the common pool.
 */
project: string | null, path: string | null,
/**
 * It was named, not found.
 */
chosen: boolean,
/**
 * Folders that might be it, when `path` is `None`.
 */
candidates: Array<string>, };

export type Request = { "call": "route" } | { "call": "snapshot" } | { "call": "past" } | { "call": "projects" } | { "call": "preview", id: string, choice: Choice, } | { "call": "approve", id: string, choice: Choice, } | { "call": "dismiss", id: string, } | { "call": "snooze", id: string, } | { "call": "undo", id: string, } | { "call": "mute", kind: Kind, project: string | null, muted: boolean, } | { "call": "typeset", texts: Array<string>, } | { "call": "open-file", path: string, line: number, } | { "call": "notes" } | { "call": "related" } | { "call": "positions" } | { "call": "search", query: string, } | { "call": "about", name: string, limit: number, } | { "call": "names", text: string, } | { "call": "deleted" } | { "call": "versions", note: string, } | { "call": "restore", wanted: Restore, write: boolean, } | { "call": "config" } | { "call": "save-config", config: Config, } | { "call": "change-source", path: string, change: SourceChange, } | { "call": "give-repository", source: string, repository: string | null, } | { "call": "survey" } | { "call": "open-config" } | { "call": "pick", wanted: Wanted, } | { "call": "connections" } | { "call": "preview-connection", client: Client, remove: boolean, } | { "call": "connect", client: Client, remove: boolean, } | { "call": "download", generative: boolean, } | { "call": "stop-download" } | { "call": "judge" } | { "call": "questions" } | { "call": "gguf-offers" } | { "call": "choose-judge", settings: JudgeSettings, } | { "call": "agree-to-judge", recipient: string, } | { "call": "download-judge" } | { "call": "exam" } | { "call": "sync-status" } | { "call": "has-passphrase" } | { "call": "keep-passphrase", passphrase: string, } | { "call": "trust", id: string, known: boolean, } | { "call": "finish-first-run" } | { "call": "scan" } | { "call": "resume" } | { "call": "close" } | { "call": "quit" };

export type Restore = { note: string,
/**
 * From 1. With none, it is the last that says something else.
 */
version: number | null,
/**
 * The `latest` of a preview. The write is refused if the note has changed since.
 */
latest: number | null,
/**
 * The user knows that a mask will be written where the note had a secret.
 */
allow_masks: boolean, };

export type Restored = {
/**
 * What `undo` takes, once it is written.
 */
id: string | null, title: string, version: number,
/**
 * How many versions the note had.
 */
latest: number,
/**
 * How many masks it writes where the note had a secret.
 */
masks: number, changes: Array<Diff>, warnings: Array<string>,
/**
 * The notes that an approval takes out whole.
 */
retired?: Array<string>,
/**
 * The notes whose words it corrects or takes out.
 */
mended?: Array<string>,
/**
 * Its action, after any edit and without the notes that were left out.
 */
action?: ActionView, };

export type Route = { "view": "welcome" } | { "view": "inbox" } | { "view": "finding", id: string, } | { "view": "settings" };

export type Schedule = { quiet_minutes: number,
/**
 * The share of all cores that other programs may be using.
 */
max_cpu_percent: number, min_free_memory_mb: number, on_battery: boolean, min_battery_percent: number,
/**
 * A worker that reports nothing for this long has hung, and is ended.
 */
stall_seconds: number, };

export type Score = { informativeness: number, redundancy: number, };

export type SettingsChange = { path: string,
/**
 * Lines that start with `-`, `+` or a space, and `…` between hunks. Secrets are masked.
 */
diff: string,
/**
 * The copy of the file as it was, once the change is made.
 */
backup: string | null, };

export type Signal = { "signal": "changed" } | { "signal": "route" } | { "signal": "work", work: Work, };

export type SkipReason = "guarded" | "ambiguous" | "ignored" | "worktree" | "empty" | "gone";

export type SkippedFolders = { reason: SkipReason, why: string, paths: Array<string>, };

export type Snapshot = { overview: Overview, inbox: Array<Finding>, config: Config, models: Array<ModelStatus>, work: Work,
/**
 * Each kind with its label.
 */
kinds: Array<[Kind, string]>, user_home: string, config_path: string, login_error: string | null, demo: boolean, version: string, };

export type SourceChange = "add" | "remove" | "read-only" | "writable";

export type SourceKind = "helix" | "markdown" | "claude-memory" | "instructions";

export type SourceRead = { kind: SourceKind, path: string, notes: number, files: number,
/**
 * The first few of those files.
 */
first_files: Array<string>, };

export type SourceView = { kind: SourceKind, path: string,
/**
 * It was found in a usual place, not named in the configuration.
 */
discovered: boolean, read_only: boolean, };

export type Sources = {
/**
 * Also read what is found in the usual places.
 */
discover: boolean, helix: Array<string>, markdown: Array<string>,
/**
 * Nothing at or below these paths is ever written.
 */
read_only: Array<string>,
/**
 * Nothing at or below these paths is discovered.
 */
ignore: Array<string>, };

export type State = "waiting" | "working" | "paused";

export type Stats = { notes: number,
/**
 * Notes that this pass had to embed.
 */
embedded: number,
/**
 * Pairs that this pass put to the inference model, and the time that took.
 */
judged: number, judging_cpu_seconds: number, };

export type Status = "pending" | "snoozed" | "approved" | "dismissed";

export type Surroundings = { id: string, related: Array<string>, position: [number, number] | null, };

export type Survey = {
/**
 * The project of each folder in which an agent keeps its memory.
 */
memories: { [key in string]?: string }, skipped: Array<SkippedFolders>, };

export type SyncSettings = {
/**
 * A folder that the user's machines share. With none, nothing is synced unasked.
 */
folder: string | null,
/**
 * What the other machines call this one, instead of its host name.
 */
name: string | null, };

export type SyncStatus = { machine: Machine, others: Array<Machine>, problems: Array<Problem>, };

export type TaskScore = { task: string, result: ExamResult, asked: number, questions: number,
/**
 * Of those asked, how many had something to find.
 */
findable: number, found: number, wrong: number, unusable: number,
/**
 * The chance that its next claim is right, by the rule of succession.
 */
confidence: number, };

export type Term = { term: string,
/**
 * Oldest first.
 */
uses: Array<TermUse>, };

export type TermUse = { note: string, when: string | null, quote: string, };

export type TopicSide = { topic: string,
/**
 * How many notes it holds.
 */
size: number,
/**
 * Its notes that are closest to the other topic. They are among the cited notes.
 */
closest: Array<string>, };

export type TrendPoint = { time: string,
/**
 * What the agent that loads most starts a conversation with.
 */
tokens: number, faults: number, };

export type Unchecked = { what: string, why: string, remedy: Remedy | null, };

export type Usage = { questions: number, tokens: number,
/**
 * As the judge reports it.
 */
dollars: number, };

export type VersionChange = "written" | "edited" | "moved" | "deleted" | "returned";

export type Versions = {
/**
 * Oldest first.
 */
versions: Array<NoteVersion>, };

export type Wanted = "folder" | "markdown" | "gguf";

export type WordedBy = "model" | "agent";

export type Work = { activity: Activity, download: Download | null,
/**
 * Why the last download failed.
 */
download_error: string | null, };

export type Write = { id: number, when: string,
/**
 * The finding's id, which `undo` takes.
 */
finding: string, kind: Kind, title: string,
/**
 * The action's label, or "Undo".
 */
label: string, is_undo: boolean, can_undo: boolean,
/**
 * A compaction by helix lost it afterwards.
 */
lost: boolean,
/**
 * The notes that the finding cited or changed.
 */
notes: Array<string>, changes: Array<Diff>, warnings: Array<string>,
/**
 * The notes that an approval takes out whole.
 */
retired?: Array<string>,
/**
 * The notes whose words it corrects or takes out.
 */
mended?: Array<string>,
/**
 * Its action, after any edit and without the notes that were left out.
 */
action?: ActionView, };
