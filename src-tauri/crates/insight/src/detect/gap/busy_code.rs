//! A part of a repository with much recent change that no note mentions.

use helix_bg_code::{Area, Checked, RECENT_DAYS, role};
use helix_bg_core::finding::{Draft, Key, Kind};
use helix_bg_core::note::Note;
use helix_bg_core::phrase::shorten;
use helix_bg_core::secrets;
use helix_bg_text::words;
use jiff::SignedDuration;

use super::{Detail, Reason, asking, newest, question};
use crate::corpus::Corpus;
use crate::file::is_remembered;

/// With fewer notes, nearly every part is unmentioned.
const FEWEST_NOTES: usize = 5;
const FEWEST_COMMITS: usize = 8;
/// An area is busy if it takes one in this many of the recent commits.
const ONE_COMMIT_IN: usize = 10;
const PRECISION: f32 = 0.5;

pub fn detect(corpus: &Corpus) -> Vec<Draft> {
    corpus.code.checked.iter().flat_map(|checked| in_repository(corpus, checked)).collect()
}

fn in_repository(corpus: &Corpus, checked: &Checked) -> Vec<Draft> {
    let notes: Vec<&Note> = checked.notes.iter().map(|&i| &corpus.notes[i]).collect();
    let (activity, [latest]) = (&checked.activity, &newest(&notes, 1)[..]) else { return Vec::new() };
    let rested = latest.last_written().unwrap_or(corpus.now).duration_since(activity.last_commit);
    if notes.iter().filter(|note| is_remembered(note)).count() < FEWEST_NOTES
        || rested > SignedDuration::from_hours(24 * RECENT_DAYS)
    {
        return Vec::new();
    }
    let is_busy =
        |area: &&Area| area.commits >= FEWEST_COMMITS && area.commits * ONE_COMMIT_IN >= activity.commits;
    let unmentioned = activity.areas.iter().filter(is_busy).filter(|area| !is_mentioned(area, &notes));
    let draft = |area: &Area| {
        let Area { path, commits, .. } = area;
        let title = format!("{path} changed in {commits} recent commits, and no note mentions it");
        let mut facts = vec![
            format!("{commits} of the last {} commits of {} changed it", activity.commits, checked.name),
            format!(
                "None of the {} notes about {} names it, its files or what they define",
                notes.len(),
                checked.name
            ),
        ];
        facts.extend(
            area.subjects.iter().map(|subject| format!("Commit: {}", shorten(&secrets::mask(subject), 100))),
        );
        let mut draft = Draft::new(
            Kind::Gap,
            Key::Natural(format!("area {} {path}", checked.name)),
            title,
            PRECISION,
            &[],
        )
        .summary("The agent starts from nothing each time it works there.")
        .with(&Detail { reason: Reason::BusyCode, name: Some(path.clone()) });
        draft.project.clone_from(&latest.project);
        let text = format!("how does `{path}` work, and what should one know before changing it?");
        asking(draft, facts, question(latest, &text))
    };
    unmentioned.map(draft).collect()
}

/// A note mentions an area by its path, by all the words of its name, or by a name that it defines.
fn is_mentioned(area: &Area, notes: &[&Note]) -> bool {
    let name = role::stem(&area.path);
    let stems: Vec<String> =
        words::words(name).flat_map(|(_, word)| words::parts(word)).map(words::stem).collect();
    notes.iter().any(|note| {
        let texts = || [&note.text, &note.topic].into_iter().chain(&note.headings).chain(&note.cites);
        let all = || texts().flat_map(|text| words::words(text)).map(|(_, word)| word);
        let has_stem = |stem: &String| {
            let starts_alike =
                |part: &&str| part.get(..1).zip(stem.get(..1)).is_none_or(|(a, b)| a.eq_ignore_ascii_case(b));
            all().flat_map(words::parts).filter(starts_alike).any(|part| words::stem(part) == *stem)
        };
        texts().any(|text| text.contains(&area.path))
            || all().any(|word| area.names.contains(word))
            || stems.iter().all(has_stem)
    })
}
