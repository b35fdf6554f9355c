//! Gathers all that bears on a name, following its other names. Nothing of a hidden project gets past it.

use std::collections::HashSet;

use anyhow::Result;
use helix_bg_core::config::Config;
use helix_bg_core::finding::{Finding, Kind, Status};
use jiff::Timestamp;

use super::name::{Name, Names};
use super::{Asked, OtherName};
use crate::inbox;
use crate::recall::glossary::{self, Alias};
use crate::recall::{Card, Prepared};
use crate::store::{Store, Stored};

/// Each costs a search of the notes and the findings.
const MOST_NAMES: usize = 6;
const KINDS: [Kind; 6] =
    [Kind::Decay, Kind::Contradiction, Kind::Drift, Kind::Duplicate, Kind::Pattern, Kind::CrossProject];

pub struct Graph<'a> {
    pub(super) notes: &'a Prepared,
    pub(super) store: &'a Store,
    config: &'a Config,
    wanted: Option<&'a str>,
    /// The projects whose privacy does not hide them. `None` is all.
    own: Option<Vec<String>>,
}

#[derive(Default)]
pub(super) struct Around {
    /// The one that was asked about comes first.
    pub names: Vec<Name>,
    pub other_names: Vec<OtherName>,
    pub cards: Vec<Card>,
    pub findings: Vec<Finding>,
    /// Changes to the code whose notes have been mended or deleted since.
    pub withdrawn: Vec<Finding>,
}

impl<'a> Graph<'a> {
    pub fn new(notes: &'a Prepared, store: &'a Store, config: &'a Config, asked: &Asked<'a>) -> Self {
        let own = asked.folder.as_ref().map(|it| notes.projects_at(it.canonicalize().as_ref().unwrap_or(it)));
        Self { notes, store, config, wanted: asked.project, own }
    }

    /// Whether the notes of a project are told.
    pub(super) fn tells(&self, project: &Option<String>) -> bool {
        crate::recall::is_of(project, self.wanted) && self.may_quote(project)
    }

    pub(super) fn may_quote(&self, project: &Option<String>) -> bool {
        let hidden = |(project, own): (&String, &Vec<String>)| {
            !own.contains(project) && self.config.is_private(project)
        };
        !project.as_ref().zip(self.own.as_ref()).is_some_and(hidden)
    }

    pub(super) fn card(&self, id: &str) -> Option<Card> {
        self.notes.card(id).filter(|card| self.may_quote(&card.project))
    }

    pub(super) fn around(&self, name: Name) -> Result<Around> {
        let mut around = Around { names: vec![name], ..Around::default() };
        let (mut notes_seen, mut findings_seen) = (HashSet::new(), HashSet::new());
        let mut next = 0;
        while let Some(name) = around.names.get(next).cloned() {
            let mut cards = self.notes.holding(name.clue());
            cards.retain(|card| {
                name.holds_in(&card.project) && names(&name, card) && self.tells(&card.project)
            });
            let entries = cards.iter().filter(|card| card.filing.is_insight);
            let mut aliases: Vec<Alias> =
                entries.filter_map(|it| glossary::entry(&it.text, &it.project)).collect();
            around.cards.extend(cards.into_iter().filter(|card| notes_seen.insert(card.id.clone())));

            for stored in self.store.findings_holding(name.clue(), &KINDS)? {
                if findings_seen.insert(stored.id.clone()) && self.is_shown(&stored) {
                    let list =
                        if stored.status.is_some() { &mut around.findings } else { &mut around.withdrawn };
                    list.extend(finding(stored));
                }
            }
            aliases.extend(
                [&around.findings, &around.withdrawn].into_iter().flat_map(|it| glossary::renames(it)),
            );
            aliases.retain(|alias| name.holds_in(&alias.project) && self.tells(&alias.project));
            aliases.iter().for_each(|alias| around.follow(&name, alias));
            next += 1;
        }
        Ok(around)
    }

    /// A project may have become private since the pass that raised a finding.
    fn is_shown(&self, stored: &Stored) -> bool {
        let stands = match stored.status {
            None => stored.draft.kind == Kind::Decay,
            Some(Status::Dismissed) => false,
            Some(status) => status == Status::Approved || !inbox::is_muted(&stored.draft, self.config),
        };
        let mut projects = stored.notes.iter().map(|note| &note.project).chain([&stored.draft.project]);
        stands && projects.all(|project| self.may_quote(project))
    }
}

impl Around {
    pub fn names_for(&self, project: &Option<String>) -> Names<'_> {
        Names::in_project(&self.names, project)
    }

    fn follow(&mut self, from: &Name, alias: &Alias) {
        let project = alias.project.clone().or(from.project.clone());
        let others = alias.names.iter().filter(|_| alias.names.iter().any(|name| from.is(name)));
        for other in others.filter(|other| other.contains(char::is_alphanumeric)) {
            let covers =
                |known: &Name| known.is(other) && (known.project.is_none() || known.project == project);
            if self.names.len() < MOST_NAMES && !self.names.iter().any(covers) {
                self.names.push(Name::alias(other, project.clone(), alias.is_rename));
                let (name, project) = (other.clone(), project.clone());
                self.other_names.push(OtherName { name, project, is_rename: alias.is_rename });
            }
        }
    }
}

/// What the repository renamed, by the findings that no longer stand.
pub fn past_renames(store: &Store) -> Result<Vec<Alias>> {
    let withdrawn = store.withdrawn_findings(Kind::Decay)?.into_iter().filter_map(finding);
    Ok(glossary::renames(&withdrawn.collect::<Vec<_>>()))
}

/// A withdrawn one reads as pending.
fn finding(stored: Stored) -> Option<Finding> {
    inbox::view(Stored { status: stored.status.or(Some(Status::Pending)), ..stored }, &[], Timestamp::now())
}

fn names(name: &Name, card: &Card) -> bool {
    [&card.text].into_iter().chain(&card.heading).chain(&card.cites).any(|text| name.find(text).is_some())
}
