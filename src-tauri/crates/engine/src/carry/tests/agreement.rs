//! Three machines edit, delete and sync in any order, some with bundles that are on their way.

use std::collections::BTreeSet;
use std::fs;

use proptest::prelude::*;

use super::{Machine, RULES, machines, put, settle};

const FILES: [&str; 3] = [RULES, "a.md", "b.md"];

#[derive(Clone, Debug)]
enum Step {
    /// Each takes a note and a line.
    Insert(usize, usize),
    Replace(usize, usize),
    Remove(usize, usize),
    Delete(usize),
    Store(i32),
    /// The folder's service brings this machine the others' files, as they are just now.
    Fetch,
    /// Syncs, and approves this many findings.
    Sync(usize),
}

fn step() -> impl Strategy<Value = Step> {
    let place = || (0..6_usize, 0..8_usize);
    prop_oneof![
        5 => place().prop_map(|(note, line)| Step::Insert(note, line)),
        2 => place().prop_map(|(note, line)| Step::Replace(note, line)),
        1 => place().prop_map(|(note, line)| Step::Remove(note, line)),
        1 => (0..6_usize).prop_map(Step::Delete),
        1 => (0..2).prop_map(Step::Store),
        4 => Just(Step::Fetch),
        7 => (0..5_usize).prop_map(Step::Sync),
    ]
}

/// Changes a file or an entry, by its lines. With none left it is deleted.
fn edit(machine: &Machine, note: usize, change: impl FnOnce(&mut Vec<String>)) {
    let changed = |text: &str| {
        let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();
        change(&mut lines);
        Some(lines.join("\n") + "\n").filter(|_| !lines.is_empty())
    };
    let Some(&name) = FILES.get(note) else {
        let Some((offset, old)) = machine.entries().into_iter().nth(note - FILES.len()) else { return };
        let new = changed(str::from_utf8(&old.body).unwrap());
        return machine
            .store(new.as_deref().map(|it| (old.minute - 29_500_000, "ferry/net", it)), Some(offset));
    };
    let (new, line) = (changed(&machine.read(name).unwrap_or_default()), format!("- [{name}]({name})\n"));
    if name != RULES {
        let others = machine.read("MEMORY.md").unwrap().replace(&line, "");
        machine.write("MEMORY.md", &(others + if new.is_some() { &line } else { "" }));
    }
    new.map_or_else(|| drop(fs::remove_file(machine.path(name))), |text| machine.write(name, &text));
}

fn memory(machine: &Machine) -> Vec<String> {
    let mut index: Vec<String> = machine.read("MEMORY.md").unwrap().lines().map(str::to_owned).collect();
    index.sort();
    let listed =
        FILES[1..].iter().filter(|name| machine.read(name).is_some()).map(|it| format!("- [{it}]({it})"));
    assert_eq!(index, Vec::from_iter(listed));
    [FILES.map(|name| machine.read(name).unwrap_or_default()).to_vec(), machine.bodies()].concat()
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 200, ..helix_bg_fixture::seeded(cases()) })]

    #[test]
    fn they_come_to_agree_and_no_line_is_lost(steps in prop::collection::vec((0..3_usize, step()), 30..70)) {
        let (_root, mut all) = machines::<3>();
        let cloud = all[0].shared.clone();
        for machine in &mut all {
            machine.write("MEMORY.md", "");
            machine.shared = machine.api.dirs.user.join("shared");
            fs::create_dir(&machine.shared).unwrap();
        }
        let (mut written, mut removed) = (BTreeSet::new(), BTreeSet::new());
        let mut own_files = [None, None, None];
        for (turn, (at, step)) in steps.into_iter().enumerate() {
            let machine = &all[at];
            let mut fresh = || {
                written.insert(format!("- Fact {turn}."));
                format!("- Fact {turn}.")
            };
            let mut take = |lines: &mut Vec<String>, line: usize| {
                let line = line.checked_rem(lines.len())?;
                removed.insert(lines.remove(line));
                Some(line)
            };
            match step {
                Step::Insert(note, line) => edit(machine, note, |it| it.insert(line.min(it.len()), fresh())),
                Step::Replace(note, line) => edit(machine, note, |it| {
                    take(it, line).into_iter().for_each(|line| it.insert(line, fresh()));
                }),
                Step::Remove(note, line) => edit(machine, note, |it| _ = take(it, line)),
                Step::Delete(note) => edit(machine, note, |it| removed.extend(it.drain(..))),
                Step::Store(minute) => machine.store(Some((minute, "ferry/net", &(fresh() + "\n"))), None),
                Step::Fetch => {
                    for (other, name) in all.iter().zip(&own_files).filter(|(it, _)| it.shared != machine.shared) {
                        let Some(name) = name else { continue };
                        put(&machine.shared.join(name), fs::read(other.shared.join(name)).unwrap());
                    }
                }
                Step::Sync(most) => {
                    machine.sync().iter().take(most).for_each(|finding| machine.approve(finding, 1));
                    let own = crate::carry::Own::get(&machine.api.dirs, &Default::default()).unwrap();
                    own_files[at] = Some(own.file);
                }
            }
        }
        all.iter_mut().for_each(|machine| machine.shared.clone_from(&cloud));
        settle(&all.each_ref());
        let agreed = memory(&all[0]);
        prop_assert_eq!([&memory(&all[1]), &memory(&all[2])], [&agreed; 2]);
        let kept: BTreeSet<String> = agreed.iter().flat_map(|text| text.lines()).map(str::to_owned).collect();
        let lost = Vec::from_iter(written.difference(&removed).filter(|it| !kept.contains(*it)));
        prop_assert!(lost.is_empty(), "{:?}", lost);
        prop_assert!(kept.is_subset(&written));
    }
}

/// `PROPTEST_CASES` asks for a longer run.
fn cases() -> u32 {
    std::env::var("PROPTEST_CASES").map_or(12, |cases| cases.parse().unwrap())
}
