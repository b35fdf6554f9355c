//! Finds subjects among the newest notes that no topic covers.
//!
//! A theme needs a word of its own, which becomes its name. It either cuts across topics, or sits in one
//! topic whose name and other notes have little to do with it.

mod clusters;
mod name;

use std::collections::{BTreeMap, BTreeSet};

use clusters::{Affinity, JOINED};
use helix_bg_core::finding::{Action, Draft, Edit, Entry, Evidence, FieldKind, Key, Kind, Revision, detail};
use helix_bg_core::note::Note;
use helix_bg_core::phrase::{count, slug};
use helix_bg_text::words;
use serde::Serialize;

use super::caps::Cap;
use super::overlap::names::is_catch_all;
use super::summary::{Form, Point, Summary};
use crate::corpus::Corpus;
use crate::file::is_fixed;
use crate::similarity::TermId;

/// "The newest notes" are a third of all, within these bounds.
const FEWEST_RECENT: usize = 20;
const MOST_RECENT: usize = 50;
const FEWEST_MEMBERS: usize = 4;
const MOST: usize = 4;
/// The share of all notes with the theme's word that must be members. Below it, the word is just common.
const OWN_WORD: f32 = 0.07;
/// The word's least mean weight in the members. In real themes it is 0.1 to 0.4; less is a passing mention.
const LEAST_WEIGHT: f32 = 0.09;
/// Linkage is greedy, so a named group takes any note that is close enough, and its word lowers that bar.
const JOINS_BY_WORD: f32 = JOINED / 3.0;
/// A word is so much the theme's at this share that any recent note which dwells on it may join.
const TELLING_WORD: f32 = 0.2;
const TELLING_WORDS: usize = 3;
const DWELLS: f32 = 0.08;
/// A topic, a tag or a word that this share of a group has is common to the group.
const MOST_MEMBERS: f32 = 0.75;
/// In one topic, the share of its other notes that may use the theme's word.
const STRANGE_WORD: f32 = 0.15;
/// Two notes that score this high are one note twice, and count once.
const COPY: f32 = 0.85;
/// In public memories 6 of 10 were one subject under a fitting name.
const PRECISION: f32 = 0.55;
const SHOWN_WORDS: usize = 4;

struct Theme {
    notes: Vec<usize>,
    /// The first names it.
    terms: Vec<TermId>,
    strength: f32,
}

#[derive(Serialize)]
struct Detail<'a> {
    #[serde(flatten)]
    theme: detail::Theme,
    words: &'a [String],
}

pub fn detect(corpus: &Corpus) -> Vec<Draft> {
    let total = corpus.written().count();
    let is_memory = |note: &Note| note.created.is_some() && !is_fixed(note);
    let mut newest: Vec<usize> =
        corpus.written().filter(|(_, note)| is_memory(note)).map(|(i, _)| i).collect();
    newest.sort_by_key(|&i| std::cmp::Reverse((corpus.notes[i].created, i)));
    newest.truncate((newest.len() / 3).clamp(FEWEST_RECENT, MOST_RECENT));

    let mut projects: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    newest.iter().rev().for_each(|&i| projects.entry(&corpus.notes[i].project).or_default().push(i));
    let mut themes = Vec::new();
    for (project, recent) in projects.into_iter().filter(|(_, recent)| recent.len() >= FEWEST_MEMBERS) {
        let all: Vec<usize> =
            corpus.written().filter(|(_, note)| note.project == *project).map(|(i, _)| i).collect();
        let affinity = Affinity::of(corpus.similarity, &recent, all.len() - recent.len(), total);
        let mut free: BTreeSet<usize> = (0..recent.len()).collect();
        for cluster in affinity.clusters() {
            let theme = gather(corpus, &recent, &affinity, &cluster, &free);
            if let Some(theme) =
                theme.filter(|theme| is_a_subject(corpus, theme) && !is_covered(corpus, &all, theme))
            {
                free.retain(|&i| !theme.notes.contains(&recent[i]));
                themes.push(theme);
            }
        }
    }
    themes.sort_by(|a, b| b.strength.total_cmp(&a.strength));
    themes.iter().map(|theme| draft(corpus, theme, newest.len())).collect()
}

pub fn cap(draft: &Draft, _: usize) -> Option<Cap> {
    (draft.kind == Kind::Theme).then(|| Cap::of(MOST))
}

/// Names a cluster, and adds the recent notes that its name brings in. Positions are those in `recent`.
fn gather(
    corpus: &Corpus,
    recent: &[usize],
    affinity: &Affinity,
    cluster: &[usize],
    free: &BTreeSet<usize>,
) -> Option<Theme> {
    let notes = |members: &[usize]| members.iter().map(|&i| recent[i]).collect::<Vec<_>>();
    let core: Vec<usize> = cluster.iter().copied().filter(|i| free.contains(i)).collect();
    if core.len() + 1 < FEWEST_MEMBERS {
        return None;
    }
    let mut telling = name::distinctive(corpus, &notes(&core));
    let lead = *telling.first()?;
    telling.truncate(TELLING_WORDS);
    telling.retain(|&word| {
        let is_shared =
            word == lead || users(corpus, &notes(&core), word) as f32 >= MOST_MEMBERS * core.len() as f32;
        is_shared && share_of_users(corpus, recent, word) >= TELLING_WORD
    });
    let joins = |i: usize| {
        let dwells_on = |&word: &TermId| corpus.similarity.terms.weight(recent[i], word) > DWELLS;
        affinity.with(i, &core) > if telling.iter().any(dwells_on) { JOINS_BY_WORD } else { JOINED }
    };
    let members: Vec<usize> = free.iter().copied().filter(|&i| core.contains(&i) || joins(i)).collect();
    let cohesion = members.iter().map(|&i| affinity.with(i, &members)).sum::<f32>() / members.len() as f32;
    let notes = notes(&members);
    let terms = name::distinctive(corpus, &notes);
    (!terms.is_empty()).then(|| Theme { strength: cohesion * (notes.len() as f32).sqrt(), notes, terms })
}

/// Whether it has enough notes, a word of its own, and more than one document behind it.
fn is_a_subject(corpus: &Corpus, theme: &Theme) -> bool {
    let file = |note: usize| corpus.notes[note].file();
    let repeats = |a: usize, b: usize| {
        let written_together = corpus.notes[a].created == corpus.notes[b].created;
        corpus.similarity.score(a, b) >= COPY || (written_together && file(a).is_some() && file(a) == file(b))
    };
    // An agent that reads a journal by its name would lose what is moved out of it.
    if theme.notes.iter().all(|&note| file(note).is_some() && file(note) == file(theme.notes[0])) {
        return false;
    }
    // The fewest notes come together by chance most easily, so all must use the word, and few others.
    let is_smallest = theme.notes.len() <= FEWEST_MEMBERS;
    if is_smallest && users(corpus, &theme.notes, theme.terms[0]) < theme.notes.len() {
        return false;
    }
    let own_word = if is_smallest { 2.0 * OWN_WORD } else { OWN_WORD };
    let weights = theme.notes.iter().map(|&note| corpus.similarity.terms.weight(note, theme.terms[0]));
    let is_new = |&(i, &note): &(usize, &usize)| !theme.notes[..i].iter().any(|&other| repeats(note, other));
    theme.notes.iter().enumerate().filter(is_new).count() >= FEWEST_MEMBERS.max(theme.notes.len() * 2 / 3)
        && share_of_users(corpus, &theme.notes, theme.terms[0]) >= own_word
        && weights.sum::<f32>() >= LEAST_WEIGHT * theme.notes.len() as f32
}

/// Whether a topic or a tag already stands for it. `all` is every note of its project.
fn is_covered(corpus: &Corpus, all: &[usize], theme: &Theme) -> bool {
    let (terms, word) = (&corpus.similarity.terms, theme.terms[0]);
    let (mut topics, mut tags) = (BTreeMap::new(), BTreeMap::new());
    for &i in all {
        let (note, side) = (&corpus.notes[i], usize::from(!theme.notes.contains(&i)));
        let add = |sides: &mut [Vec<usize>; 2]| sides[side].push(i);
        add(topics.entry(&note.topic).or_default());
        note.tags.iter().for_each(|tag| add(tags.entry(tag).or_default()));
    }
    let project = words::terms(corpus.notes[all[0]].project.as_deref().unwrap_or_default());
    let is_known =
        |stem: &String| project.contains(stem) || terms.id(stem).is_some_and(|id| theme.terms.contains(&id));
    // `frost-alarms` names a theme on frost only if the theme is about alarms too.
    let names_it = |name: &str| {
        let mut segments = name.split('/').map(words::terms);
        segments.any(|stems| stems.iter().any(|stem| stem == terms.name(word)) && stems.iter().all(is_known))
    };
    let holds_most = |members: &[usize]| members.len() as f32 >= MOST_MEMBERS * theme.notes.len() as f32;
    let tagged = tags.iter().any(|(tag, [members, others])| {
        holds_most(members) && (names_it(tag) || others.len() <= members.len())
    });
    let filed = topics.iter().any(|(topic, [members, others])| {
        if is_catch_all(topic) || !holds_most(members) {
            return names_it(topic);
        }
        let own_name = words::terms(topic.rsplit('/').next().unwrap_or(topic));
        let mut own_name = own_name.iter().filter_map(|stem| terms.id(stem));
        names_it(topic)
            || others.len() < 2 * theme.notes.len()
            || users(corpus, &theme.notes, word) <= FEWEST_MEMBERS
            || users(corpus, others, word) as f32 > STRANGE_WORD * others.len() as f32
            || own_name.any(|term| 2 * users(corpus, &theme.notes, term) > theme.notes.len())
    });
    tagged || filed
}

fn users(corpus: &Corpus, notes: &[usize], term: TermId) -> usize {
    notes.iter().filter(|&&note| corpus.similarity.terms.weight(note, term) > 0.0).count()
}

/// Of all the notes that use a term, the share that is among `notes`.
fn share_of_users(corpus: &Corpus, notes: &[usize], term: TermId) -> f32 {
    users(corpus, notes, term) as f32 / corpus.similarity.terms.spread(term).max(1) as f32
}

fn draft(corpus: &Corpus, theme: &Theme, recent: usize) -> Draft {
    let notes: Vec<&Note> = theme.notes.iter().map(|&note| &corpus.notes[note]).collect();
    let mut shown: Vec<String> = Vec::new();
    for spelling in theme.terms.iter().take(SHOWN_WORDS).map(|&term| name::spell(corpus, &theme.notes, term))
    {
        if !shown.iter().any(|earlier| earlier.contains(&spelling)) {
            shown.push(spelling);
        }
    }
    let (name, tag) = (shown[0].as_str(), slug(&shown[0]));
    let topic = new_topic(&notes, &tag);
    let topics: Vec<&str> =
        notes.iter().map(|note| note.topic.as_str()).collect::<BTreeSet<_>>().into_iter().collect();
    let filed = topics.join(", ");
    let spread = match topics[..] {
        [only] => format!("They sit among other things in {only}"),
        _ => format!("They are spread over {}", count(topics.len(), "topic")),
    };
    let title = format!("{} of your last {recent} notes are about “{name}”, which has no topic", notes.len());
    let key = Key::Cluster(notes[0].project.clone().unwrap_or_default());
    let moves = notes.iter().map(|note| Edit::move_to(note, &topic));
    let tags = notes.iter().map(|note| Edit::revise(note, [Revision::Tag { tag: tag.clone() }]));
    let points = notes.iter().map(|note| Point::new(note, String::new())).collect();
    let summary = Summary { points, form: Form::Theme { name: name.to_owned() } };
    let entry = Entry::insight(&notes[0].source, summary.text());
    let facts = vec![format!("Shared words: {}", shown.join(", ")), format!("Filed under: {filed}")];
    let mut draft = Draft::new(Kind::Theme, key, title, PRECISION, &notes)
        .summary(format!("{spread}, so an agent that looks for the subject finds no one place for it."))
        .evidence(Evidence::List { facts })
        .with(&Detail { theme: detail::Theme { name: name.to_owned() }, words: &shown })
        .action(Action::new("Move them to a new topic", moves).editable(FieldKind::Topic, &topic))
        .action(Action::new("Tag them", tags).editable(FieldKind::Tag, &tag))
        .action(Action::record("Record the theme", [entry.tagged(&tag).linking(notes.iter().copied())]));
    let stem = corpus.similarity.terms.name(theme.terms[0]);
    for note in notes {
        if let Some((_, word)) = words::words(&note.text).find(|(_, word)| words::stem(word) == stem) {
            draft = draft.mark(note, word);
        }
    }
    summary.keep_in(draft)
}

/// Follows the notes' own style, `project/name` or `project-name`.
fn new_topic(notes: &[&Note], name: &str) -> String {
    let Some(project) = &notes[0].project else { return name.to_owned() };
    let hyphenated = notes.iter().all(|note| !note.topic.contains('/') && note.topic != *project);
    format!("{project}{}{name}", if hyphenated { '-' } else { '/' })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::{World, describe};

    const DAMP: [&str; 5] = [
        "Damp air rusts the burner overnight.",
        "Greenware stays soft in damp air.",
        "Damp air clumps powdered glaze.",
        "Labels peel off boxes in damp air.",
        "Damp air trips the breaker.",
    ];

    fn world(topics: [&str; 5]) -> World {
        let line = |i: usize| format!("{}  2020-03-0{}  {}\n", topics[i], i + 1, DAMP[i]);
        World::new(
            &((0..5).map(line).collect::<String>() + "kiln/heat  2020-02-01  Cone six is the usual target."),
        )
    }

    fn spread() -> World {
        world(["kiln/heat", "kiln/clay", "kiln/glaze", "kiln/shop", "kiln/power"])
    }

    #[test]
    fn a_subject_across_topics_is_named_however_long_ago() {
        let drafts = spread().run(detect);
        assert_eq!(
            describe(&drafts),
            "0 1 2 3 4: 5 of your last 6 notes are about “damp air”, which has no topic"
        );
        let fields: Vec<&str> =
            drafts[0].actions.iter().map(|a| a.field.as_ref().unwrap().value.as_str()).collect();
        assert_eq!(fields[..2], ["kiln/damp-air", "damp-air"]);
    }

    #[test]
    fn a_catch_all_topic_covers_nothing() {
        assert_eq!(world(["kiln/misc"; 5]).run(detect).len(), 1);
    }

    #[test]
    fn a_topic_or_a_tag_under_any_name_covers_it() {
        assert!(world(["kiln/weather"; 5]).run(detect).is_empty());
        let mut tagged = spread();
        tagged.notes[..5].iter_mut().for_each(|note| note.tags.push("weather".to_owned()));
        assert!(tagged.run(detect).is_empty());
    }

    #[test]
    fn copies_machine_notes_and_other_projects_make_no_theme() {
        let mut copies = spread();
        copies.notes[..5].iter_mut().for_each(|note| note.text = DAMP[0].to_owned());
        assert!(copies.run(detect).is_empty());
        assert!(
            world(["build-errors", "perf-data", "code-kiln", "build-errors", "perf-data"])
                .run(detect)
                .is_empty()
        );
        assert!(world(["a/x", "b/x", "c/x", "a/y", "b/y"]).run(detect).is_empty());
    }

    #[test]
    fn an_old_subject_is_no_theme() {
        let mut world = spread();
        let later = (0..20).map(|i| format!("kiln/log  2021-01-01  Entry{i} word{i}\n")).collect::<String>();
        world.notes.extend(World::new(&later).notes);
        assert!(world.run(detect).is_empty());
    }
}
