//! Bundles that are damaged, foreign or made to do harm, and shared folders that misbehave.

use std::fs;
use std::path::PathBuf;

use ed25519_dalek::SigningKey;
use serde_json::{Value, json};

use super::{Machine, PASSPHRASE, RULES, machines, put, settle, sharing};
use crate::carry::{Here, Round, open, seal};

fn key() -> SigningKey {
    SigningKey::from_bytes(&[7; 32])
}

/// The JSON of a bundle with a file that has a past, a deleted file, a rule and an entry.
fn sample(machine: &Machine) -> Value {
    machine.store(Some((0, "ferry/net", "[tags: gotcha]\nLookups time out.")), None);
    machine.write("MEMORY.md", "# Memory\n\n- [Tax](tax.md) — included\n");
    machine.write("old.md", "Gone soon.\n");
    machine.write(RULES, "- One.\n");
    machine.write("tax.md", "---\nname: Tax\n---\nPrices include tax.\n");
    machine.sync();
    machine.write("tax.md", "---\nname: Tax\n---\nPrices include tax.\nRound down.\n");
    fs::remove_file(machine.path("old.md")).unwrap();
    machine.sync();
    json!(open(&fs::read(only_file(machine)).unwrap(), PASSPHRASE).unwrap().bundle)
}

fn only_file(machine: &Machine) -> PathBuf {
    machine.shared.read_dir().unwrap().next().unwrap().unwrap().path()
}

#[test]
fn each_fault_is_named_and_changes_nothing() {
    let (_root, [a, b]) = machines();
    let json = sample(&a).to_string();
    let locked = |plain: &[u8]| seal::encrypted(plain, PASSPHRASE).unwrap();
    let with = |old: &str, new: &str| locked(&seal::signed(json.replace(old, new).as_bytes(), &key()));
    let plain = String::from_utf8(seal::signed(json.as_bytes(), &key())).unwrap();
    let (whole, path) = (locked(plain.as_bytes()), b.api.dirs.user.join("in.bundle"));
    let flipped = |at: usize| [&whole[..at], &[whole[at] ^ 1], &whole[at + 1..]].concat();
    let costly = [&whole[..55], b"30", &whole[56..]].concat();
    for (bytes, cause) in [
        (Vec::new(), "cut short"),
        (whole[..40].to_vec(), "cut short"),
        (whole[..whole.len() - 1].to_vec(), "cut short"),
        (flipped(whole.len() / 2), "altered"),
        (b"# Notes\n".to_vec(), "not a bundle"),
        (locked(b"# Notes\n"), "not a bundle"),
        (costly, "limit of 1 GiB"),
        (seal::encrypted(plain.as_bytes(), "another phrase").unwrap(), "passphrase does not open"),
        (locked(plain.replace("Round down", "Round up").as_bytes()), "signature does not fit"),
        (locked(plain.replace("bundle 1", "bundle 2").as_bytes()), "format 2"),
        (with("\"tax.md\"", "\"../../tax.md\""), "leaves its source"),
        (with("\"tax.md\"", "\"/tmp/tax.md\""), "leaves its source"),
        (with("\"CLAUDE.md\"", "\"commands/ship.md\""), "leaves its source"),
        (with("Round down", "Round up"), "do not add up"),
        (with("ferry/net", &"t".repeat(256)), "over the limit"),
        (locked(&vec![b' '; (128 << 20) + 1]), "limit of 128 MiB"),
    ] {
        put(&path, bytes);
        let error = format!("{:#}", b.api.import_bundle(&path, &|_| Ok(PASSPHRASE.into())).unwrap_err());
        assert!(error.contains("in.bundle") && error.contains(cause), "{cause}: {error}");
    }
    assert_eq!((b.pending(), b.api.sync_status().unwrap().others), (vec![], vec![]));
}

#[test]
fn nothing_is_written_through_a_link() {
    let (root, [a, b]) = machines();
    a.write("team/style.md", "Be brief.\n");
    b.write("MEMORY.md", "");
    a.sync();
    let early = b.gets("added");
    let outside = root.path().join("outside");
    fs::create_dir(&outside).unwrap();
    std::os::unix::fs::symlink(&outside, b.path("team")).unwrap();
    assert!(b.api.approve(&early.id, &Default::default()).unwrap_err().to_string().contains("is a link"));
    a.write("team/style.md", "Be plain.\n");
    a.sync();
    assert_eq!((b.sync(), outside.read_dir().unwrap().count()), (vec![], 0));
}

#[test]
fn a_half_copied_file_a_conflict_copy_and_an_old_bundle_do_no_harm() {
    let (_root, [a, b]) = machines();
    a.write(RULES, "- One.\n");
    a.sync();
    let (file, old) = (only_file(&a), fs::read(only_file(&a)).unwrap());
    a.write(RULES, "- Two.\n");
    a.sync();
    let new = fs::read(&file).unwrap();
    put(&file.with_extension("sync-conflict-20260301.bundle"), &old);
    put(&file, &new[..new.len() / 2]);
    let problems = b.try_sync(PASSPHRASE).unwrap().arrived.problems;
    assert!(problems.len() == 1 && problems[0].message.contains("cut short") && b.pending().is_empty());
    put(&file, &new);
    b.approve(&b.gets("added"), 1);
    put(&file, &old);
    assert_eq!((b.sync(), b.read(RULES).unwrap()), (vec![], "- Two.\n".into()));
    assert!(a.try_sync(PASSPHRASE).unwrap().sent, "its own file is put right");
}

#[test]
fn a_wrong_passphrase_locks_no_machine_out() {
    let (_root, [a, b]) = sharing("- One.\n");
    let files =
        || Vec::from_iter(a.shared.read_dir().unwrap().map(|it| fs::read(it.unwrap().path()).unwrap()));
    a.write(RULES, "- Two.\n");
    let before = files();
    assert!(a.try_sync("a typing slip").unwrap_err().to_string().contains("nothing was synced"));
    assert_eq!(files(), before);
    a.sync();
    assert!(b.try_sync("a typing slip").is_err() && b.pending().is_empty());
    b.gets("changed");
}

#[test]
fn a_missing_folder_or_a_damaged_log_deletes_nothing() {
    let (_root, [a, b]) = machines();
    a.write(RULES, "- One.\n");
    a.store(Some((0, "ferry/net", "Lookups time out.")), None);
    settle(&[&a, &b]);
    fs::remove_dir_all(a.api.dirs.user.join(".claude")).unwrap();
    put(&a.log(), &fs::read(a.log()).unwrap()[..20]);
    assert!(a.try_sync(PASSPHRASE).unwrap().arrived.problems[0].message.contains("damaged"));
    assert_eq!(b.sync(), []);
    fs::remove_dir_all(&b.shared).unwrap();
    assert!(b.try_sync(PASSPHRASE).is_err() && !b.shared.exists());
}

#[test]
fn a_cloned_machine_gets_a_file_of_its_own() {
    let (_root, [a, b]) = machines();
    a.sync();
    fs::copy(a.api.dirs.home.join("signing.key"), b.api.dirs.home.join("signing.key")).unwrap();
    b.write(RULES, "- One.\n");
    settle(&[&a, &b]);
    assert_eq!((a.read(RULES), a.shared.read_dir().unwrap().count()), (b.read(RULES), 2));
}

#[test]
fn fuzz_no_bytes_make_the_reader_panic() {
    let (_root, [a]) = machines();
    let plain = seal::signed(sample(&a).to_string().as_bytes(), &key());
    let samples = [seal::encrypted(&plain, PASSPHRASE).unwrap(), plain];
    let fragments =
        ["\n", "-> scrypt ", "--- ", "age-encryption.org/v1\n", "helix-bg bundle ", "0", "ff", "é"];
    helix_bg_fixture::fuzz(&samples, &fragments, 300, |bytes| {
        let read = if bytes.starts_with(b"age") { open(bytes, PASSPHRASE) } else { seal::verified(bytes) };
        assert!(read.is_err() || samples.iter().any(|sample| sample == bytes));
    });
}

/// Whoever has the passphrase can sign anything, so each input is signed, and its versions are made to add up.
#[test]
fn fuzz_no_signed_bundle_makes_an_import_panic_or_leave_its_folders() {
    let (_root, [a, b]) = machines();
    let json = sample(&a).to_string();
    b.write("MEMORY.md", "# Notes\n- [Tax](tax.md)\n");
    b.write("tax.md", "---\nname: Levy\n---\nPrices include tax.\n");
    b.store(Some((0, "ferry/net", "[tags: gotcha]\nLookups fail.")), None);
    let fragments = [
        "../",
        "/",
        ".md",
        "MEMORY.md",
        "\\n",
        "\\n---\\n",
        "- [a](a.md)",
        "[links: a:0]",
        "\\r",
        "\\u0000",
        "é",
        "-9",
        "null",
    ];
    let here = Here::list(&b.api.dirs).unwrap();
    let store = crate::store::Store::open(&b.api.dirs.state()).unwrap();
    let apply = crate::apply::Apply { store: &store, dirs: &b.api.dirs, read_only: &[] };
    helix_bg_fixture::fuzz(&[&json], &fragments, 1500, |bytes| {
        let Ok(mut bundle) = serde_json::from_slice::<crate::carry::Bundle>(bytes) else { return };
        let items = bundle.folders.iter_mut().flat_map(|folder| folder.notes.values_mut());
        items.for_each(|item| item.versions.settle(item.now.as_ref()));
        let Ok(opened) = seal::verified(&seal::signed(&serde_json::to_vec(&bundle).unwrap(), &key())) else {
            return;
        };
        for draft in Round::begin(&here, &store, vec![opened], true).unwrap().drafts() {
            for action in &draft.actions {
                let plan = apply.plan(&crate::apply::Intent::Approve { draft, action, confidence: 0.0 });
                for change in crate::apply::preview(&plan.unwrap_or_default()).changes {
                    let is_file = !change.source.ends_with(".helix-kb");
                    let mut paths =
                        change.from.iter().chain(&change.to).filter(|_| is_file).map(PathBuf::from);
                    assert!(
                        paths.all(|it| it.starts_with(&change.source) && it.iter().all(|part| part != ".."))
                    );
                }
            }
        }
    });
}
