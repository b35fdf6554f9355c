//! Machines with real folders, which sync through one more.

mod agreement;
mod bad_input;

use std::fs;
use std::path::{Path, PathBuf};

use helix_bg_core::dirs::Dirs;
use helix_bg_core::finding::{Finding, Kind, Status};
use helix_bg_core::purpose::Agent;
use helix_bg_sources::discovery::settings_folder;
use helix_bg_sources::helix::log::{HEADER, Log, Record, encode_delete};
use tempfile::TempDir;

use crate::api::{Api, Choice, Synced};

const PASSPHRASE: &str = "a long made-up phrase";
const RULES: &str = "CLAUDE.md";

struct Machine {
    api: Api,
    shared: PathBuf,
}

fn machines<const N: usize>() -> (TempDir, [Machine; N]) {
    let root = tempfile::tempdir().unwrap();
    let top = root.path().canonicalize().unwrap();
    fs::create_dir(top.join("shared")).unwrap();
    let machines = std::array::from_fn(|i| {
        let dirs = Dirs::under(&top.join(format!("m{i}")));
        assert!(settings_folder(Agent::ClaudeCode, &dirs).starts_with(&top), "unset CLAUDE_CONFIG_DIR");
        let machine = Machine { api: Api::open(&dirs).unwrap(), shared: top.join("shared") };
        put(&dirs.config(), format!("[sync]\nname = \"m{i}\"\n"));
        put(&machine.log(), HEADER);
        machine
    });
    (root, machines)
}

fn put(path: &Path, bytes: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

impl Machine {
    /// The user's rules, or a file in the memory of a project that has no repository.
    fn path(&self, name: &str) -> PathBuf {
        let folder = if name == RULES { ".claude" } else { ".claude/projects/-ferry/memory" };
        self.api.dirs.user.join(folder).join(name)
    }

    fn write(&self, name: &str, text: &str) {
        put(&self.path(name), text);
    }

    fn read(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.path(name)).ok()
    }

    fn log(&self) -> PathBuf {
        self.api.dirs.user.join(".helix-kb/data.log")
    }

    fn entries(&self) -> Vec<(u32, Record)> {
        let data = fs::read(self.log()).unwrap();
        Log::parse(&data).unwrap().live.iter().map(|entry| (entry.offset, entry.to_record())).collect()
    }

    fn bodies(&self) -> Vec<String> {
        let mut bodies: Vec<_> =
            self.entries().into_iter().map(|(_, it)| String::from_utf8(it.body).unwrap()).collect();
        bodies.sort();
        bodies
    }

    /// As helix does it: the new entry, and then the deletion of the one at `old`.
    fn store(&self, new: Option<(i32, &str, &str)>, old: Option<u32>) {
        let mut data = fs::read(self.log()).unwrap();
        if let Some((minute, topic, body)) = new {
            Record { minute: 29_500_000 + minute, topic: topic.into(), body: body.into() }.encode(&mut data);
        }
        old.into_iter().for_each(|offset| encode_delete(offset, &mut data));
        put(&self.log(), data);
    }

    fn try_sync(&self, passphrase: &str) -> anyhow::Result<Synced> {
        self.api.sync(&self.shared, &|_| Ok(passphrase.to_owned()))
    }

    fn pending(&self) -> Vec<Finding> {
        let all = self.api.findings(Some(Status::Pending)).unwrap();
        all.into_iter().filter(|finding| finding.kind == Kind::Incoming).collect()
    }

    fn sync(&self) -> Vec<Finding> {
        assert_eq!(self.try_sync(PASSPHRASE).unwrap().arrived.problems, []);
        self.pending()
    }

    /// Syncs, and expects one finding of this sort.
    #[track_caller]
    fn gets(&self, change: &str) -> Finding {
        let mut findings = self.sync();
        assert_eq!(Vec::from_iter(findings.iter().map(|it| &it.detail["change"])), [change]);
        findings.remove(0)
    }

    fn approve(&self, finding: &Finding, action: usize) {
        self.api.approve(&finding.id, &Choice { action, ..Choice::default() }).unwrap();
    }

    /// Syncs and approves whatever comes. Returns whether anything moved.
    fn take_all(&self) -> bool {
        let (synced, findings) = (self.try_sync(PASSPHRASE).unwrap(), self.pending());
        findings.iter().for_each(|finding| self.approve(finding, 1));
        synced.sent || !findings.is_empty()
    }
}

fn settle(machines: &[&Machine]) {
    let is_quiet = |_| machines.iter().filter(|machine| machine.take_all()).count() == 0;
    assert!((0..12).any(is_quiet), "they never come to rest");
}

/// Two machines that both have these rules.
fn sharing(rules: &str) -> (TempDir, [Machine; 2]) {
    let (root, [a, b]) = machines();
    a.write(RULES, rules);
    settle(&[&a, &b]);
    assert_eq!(b.read(RULES).unwrap(), rules);
    (root, [a, b])
}

#[test]
fn changes_to_different_lines_merge() {
    let (_root, [a, b]) = sharing("- One.\n- Two.\n");
    a.write(RULES, "- One!\n- Two.\n");
    b.write(RULES, "- One.\n- Two!\n- Three.\n");
    a.sync();
    b.approve(&b.gets("merged"), 1);
    b.sync();
    a.approve(&a.gets("changed"), 1);
    assert_eq!([a.read(RULES).unwrap(), b.read(RULES).unwrap()], ["- One!\n- Two!\n- Three.\n"; 2]);
}

#[test]
fn a_conflict_shows_both_sides_and_one_decision_settles_it() {
    for (action, expected) in [(2, "- Wait 60 s.\n- Two!\n"), (3, "- Wait 90 s.\n- Two!\n")] {
        let (_root, [a, b]) = sharing("- Wait 30 s.\n- Two.\n");
        a.write(RULES, "- Wait 60 s.\n- Two.\n");
        b.write(RULES, "- Wait 90 s.\n- Two.\n");
        a.sync();
        let conflict = b.gets("conflict");
        assert_eq!(
            Vec::from_iter(conflict.marks.iter().map(|it| &it.text)),
            ["- Wait 90 s.", "- Wait 60 s."]
        );
        b.approve(&conflict, action);
        b.write(RULES, &b.read(RULES).unwrap().replace("Two.", "Two!"));
        assert_eq!(b.sync(), []);
        a.approve(&a.gets("changed"), 1);
        assert_eq!([a.read(RULES).unwrap(), b.read(RULES).unwrap()], [expected; 2]);
    }
}

#[test]
fn a_declined_line_does_not_come_back_with_later_changes() {
    let (_root, [a, b]) = sharing("- One.\n");
    a.write(RULES, "- One.\n- Only for a.\n");
    a.sync();
    b.api.dismiss(&b.gets("changed").id).unwrap();
    assert_eq!(b.sync(), []);
    a.write(RULES, "- One.\n- Only for a.\n- Two.\n");
    a.sync();
    b.approve(&b.gets("changed"), 1);
    b.sync();
    a.api.dismiss(&a.gets("changed").id).unwrap();
    for (machine, line) in [(&a, "- Three.\n"), (&b, "- Four.\n"), (&a, "- Five.\n")] {
        machine.write(RULES, &(machine.read(RULES).unwrap() + line));
        settle(&[&a, &b]);
    }
    assert_eq!(a.read(RULES).unwrap(), "- One.\n- Only for a.\n- Two.\n- Three.\n- Four.\n- Five.\n");
    assert_eq!(b.read(RULES).unwrap(), "- One.\n- Two.\n- Three.\n- Four.\n- Five.\n");
}

#[test]
fn a_declined_note_stays_out_when_it_is_edited_or_relayed() {
    let (_root, [a, b, c]) = machines();
    a.write(RULES, "- One.\n");
    a.sync();
    let declined = b.gets("added");
    b.api.dismiss(&declined.id).unwrap();
    a.write(RULES, "- One.\n- Two.\n");
    settle(&[&a, &c]);
    assert_eq!(b.sync(), []);
    b.api.undo(&declined.id).unwrap();
    b.approve(&b.gets("added"), 1);
    assert_eq!(b.read(RULES), a.read(RULES));
}

#[test]
fn a_deletion_is_a_finding_and_a_stale_copy_does_not_bring_the_note_back() {
    let (_root, [a, b, late]) = machines();
    for machine in [&a, &b, &late] {
        machine.write("tax.md", "Prices include tax.\n");
        machine.write("MEMORY.md", "# Memory\n\n- [Tax](tax.md)\n");
    }
    settle(&[&a, &b]);
    fs::remove_file(a.path("tax.md")).unwrap();
    assert_eq!(a.sync(), []);
    let deletion = b.gets("deleted");
    assert!(b.read("tax.md").is_some() && !deletion.bulk);
    b.approve(&deletion, 1);
    assert_eq!((b.read("tax.md"), b.read("MEMORY.md").unwrap()), (None, "# Memory\n\n".into()));
    late.gets("deleted");
    assert_eq!([a.sync(), b.sync()], [[], []]);
}

#[test]
fn an_edit_outlives_a_deletion_if_the_user_says_so() {
    let (_root, [a, b]) = sharing("- One.\n");
    fs::remove_file(a.path(RULES)).unwrap();
    b.write(RULES, "- One.\n- Two.\n");
    a.sync();
    b.approve(&b.gets("conflict"), 1);
    b.sync();
    let back = a.gets("conflict");
    assert!(!back.bulk && back.summary.contains("deleted here"));
    a.approve(&back, 1);
    assert_eq!(a.read(RULES), b.read(RULES));
}

#[test]
fn an_undo_is_exact_and_deletes_nothing_on_the_other_machine() {
    let (_root, [a, b]) = machines();
    b.write("MEMORY.md", "# Memory\r\n");
    a.write("MEMORY.md", "# Another title\n- [Tax](tax.md) — included\n");
    a.write("tax.md", "Prices include tax.\n");
    a.sync();
    let added = b.gets("added");
    b.approve(&added, 1);
    assert_eq!(b.read("MEMORY.md").unwrap(), "# Memory\r\n\r\n- [Tax](tax.md) — included\r\n");
    b.sync();
    b.api.undo(&added.id).unwrap();
    assert_eq!((b.read("tax.md"), b.read("MEMORY.md").unwrap()), (None, "# Memory\r\n".into()));
    assert_eq!(b.gets("added").id, added.id);
    assert_eq!(a.sync(), []);
}

#[test]
fn notes_in_an_index_travel_and_its_title_does_not() {
    let (_root, [a, b]) = machines();
    a.write("MEMORY.md", "# Ferry\n\n## Rules\n- Be brief.\n");
    b.write("MEMORY.md", "# Memory index\n- [Tax](tax.md)\n");
    settle(&[&a, &b]);
    assert_eq!(a.read("MEMORY.md").unwrap(), "# Ferry\n\n## Rules\n- Be brief.\n");
    assert_eq!(b.read("MEMORY.md").unwrap(), "# Memory index\n- [Tax](tax.md)\n\n## Rules\n- Be brief.\n");
}

#[test]
fn an_approval_is_refused_once_the_note_has_changed_here() {
    let (_root, [a, b]) = sharing("- One.\n");
    a.write(RULES, "- One.\n- Two.\n");
    a.sync();
    let stale = b.gets("changed");
    b.write(RULES, "- Zero.\n- One.\n");
    assert!(
        b.api.approve(&stale.id, &Choice::default()).unwrap_err().to_string().contains("has changed since")
    );
    b.approve(&b.gets("merged"), 1);
    assert_eq!(b.read(RULES).unwrap(), "- Zero.\n- One.\n- Two.\n");
}

#[test]
fn a_secret_stays_where_it_is_and_outlasts_a_change_from_elsewhere() {
    let (_root, [a, b]) = machines();
    let line = format!("- Push with gh{}_{}.\n", 'p', helix_bg_fixture::random(36));
    a.write(RULES, &line);
    a.store(Some((0, "ferry/ci", &line)), None);
    settle(&[&a, &b]);
    assert_eq!([b.read(RULES).unwrap(), b.bodies().concat()], ["- Push with [redacted].\n"; 2]);
    b.write(RULES, "- Push with [redacted].\n- Tag first.\n");
    b.store(Some((0, "ferry/ci", "- Push with [redacted].\n- Tag first.\n")), Some(8));
    settle(&[&a, &b]);
    assert_eq!([a.read(RULES).unwrap(), a.bodies().concat()], [&*format!("{line}- Tag first.\n"); 2]);
}

#[test]
fn a_note_that_holds_anothers_secret_bare_stays_here() {
    let (_root, [a, b]) = machines();
    let value = helix_bg_fixture::random(24);
    a.store(Some((0, "ferry/ci", &format!("Set DB_PASSWORD={value} first."))), None);
    a.store(Some((1, "ferry/ci", &format!("Type {value} when asked."))), None);
    assert!(a.try_sync(PASSPHRASE).unwrap().arrived.problems[0].message.starts_with("1 note must stay"));
    assert_eq!(b.gets("added").notes[0].text, "Set DB_PASSWORD=[redacted] first.");
}

#[test]
fn a_line_that_one_changed_and_the_other_deleted_is_kept_unless_the_user_says() {
    let (_root, [a, b]) = sharing("- One.\n- Two.\n");
    a.write(RULES, "- One.\n");
    b.write(RULES, "- One.\n- Two!\n");
    a.sync();
    let conflict = b.gets("conflict");
    assert_eq!(
        Vec::from_iter(conflict.actions.iter().map(|it| &it.label)),
        ["Keep this machine's", "Take m0's"]
    );
    settle(&[&b, &a]);
    assert_eq!([a.read(RULES).unwrap(), b.read(RULES).unwrap()], ["- One.\n- Two!\n"; 2]);
}

#[test]
fn an_entry_keeps_its_time_and_each_log_its_own_links() {
    let (_root, [a, b]) = machines();
    a.store(Some((1, "ferry/net", "[tags: gotcha]\nLookups time out.")), None);
    a.store(Some((2, "ferry/cli", "[links: ferry/net:0]\nRetry twice.")), None);
    a.store(Some((3, "build-errors", "[tags: auto]\nerror: no such file")), None);
    settle(&[&a, &b]);
    assert_eq!(b.bodies(), ["Retry twice.", "[tags: gotcha]\nLookups time out."]);
    let (offset, _) = b.entries().into_iter().find(|(_, it)| it.minute == 29_500_002).unwrap();
    b.store(Some((2, "ferry/cli", "Retry thrice.")), Some(offset));
    b.sync();
    a.approve(&a.gets("changed"), 1);
    assert!(a.bodies().contains(&"[links: ferry/net:0]\nRetry thrice.".to_owned()), "{:?}", a.bodies());
}

#[test]
fn an_edited_entry_is_not_taken_for_a_new_one_of_its_minute() {
    for new in ["A.\n", "B.\n", "C.\n", "D.\n"] {
        let (_root, [a, b]) = machines();
        for text in ["One.\n", "One.\nTwo.\n"] {
            a.store(Some((0, "ferry/net", text)), a.entries().first().map(|(offset, _)| *offset));
            settle(&[&a, &b]);
        }
        b.store(Some((0, "ferry/net", "One.\n")), Some(b.entries()[0].0));
        b.store(Some((0, "ferry/net", new)), None);
        settle(&[&a, &b]);
        assert_eq!(a.bodies(), [new, "One.\n"]);
    }
}

#[test]
fn many_additions_are_one_finding_and_an_unticked_one_is_declined() {
    let (_root, [a, b]) = machines();
    (0..30).for_each(|i| a.store(Some((i / 4, "ferry/net", &format!("Fact {i}."))), None));
    a.sync();
    let all = b.gets("added");
    let skip = vec![all.notes[3].id.clone()];
    b.api.approve(&all.id, &Choice { skip, ..Choice::default() }).unwrap();
    assert_eq!((all.bulk, b.bodies().len(), b.bodies().contains(&all.notes[3].text)), (true, 29, false));
    assert_eq!([b.sync(), a.sync()], [[], []]);
}

#[test]
fn a_private_project_neither_leaves_nor_arrives_and_is_not_taken_for_deleted() {
    let (_root, [a, b]) = machines();
    a.store(Some((0, "ferry/net", "Shared while it was public.")), None);
    a.write("tax.md", "Prices include tax.\n");
    b.write("MEMORY.md", "");
    settle(&[&a, &b]);
    put(&a.api.dirs.config(), "[projects.ferry]\nprivate = true\n");
    a.store(Some((1, "ferry/keys", "The vault opens at nine.")), None);
    a.store(Some((2, "helix-insights", "[source: system2]\nOn the vault.")), None);
    a.write("vault.md", "The vault opens at nine.\n");
    b.store(Some((3, "ferry/cli", "From the other side.")), None);
    b.write("tax.md", "Prices exclude tax.\n");
    assert_eq!([a.sync(), b.sync(), a.sync()], [[], [], []]);
}

#[test]
fn an_unknown_signer_is_named_until_it_is_trusted() {
    let (_root, [a, b]) = machines();
    a.write(RULES, "- One.\n");
    a.sync();
    let before = b.gets("added");
    assert!(before.title.starts_with("m0 (unknown signer) added") && before.summary.contains("unknown"));
    b.api.trust(&a.api.sync_status().unwrap().machine.id, true).unwrap();
    let after = b.api.finding(&before.id).unwrap();
    assert!(after.title.starts_with("m0 added") && after.confidence > before.confidence);
}
