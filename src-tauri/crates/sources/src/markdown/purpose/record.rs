//! Tells what describes the past: a dated report, a finished plan, a changelog.
//!
//! Dates, version numbers and ticked boxes say so in any language. Names and statuses take a list of words.

use std::sync::LazyLock;

use helix_bg_core::phrase::slug;
use regex::Regex;

use crate::markdown::document::Piece;
use crate::markdown::shelf::File;

/// Whole names of files, folders and headings, as slugs.
const NAMES: &str = "changelog changelogs change-log release-notes recent-changes version-history \
    revision-history archive archives archived postmortem postmortems post-mortem post-mortems retrospective \
    retrospectives session-log session-logs session-history worklog work-log devlog completed \
    recently-completed completed-tasks completed-work änderungsprotokoll archiv erledigt \
    journal-des-modifications registro-de-cambios histórico-de-alterações архив история-изменений \
    更新日志 变更日志 归档 已完成 変更履歴 更新履歴 アーカイブ 변경-이력";
/// As a heading or a folder these are as often a feature of the program.
const FILE_NAMES: &str = "changes history news releases";
const ENDED: &str = "done complete completed finished shipped implemented merged resolved closed archived \
    superseded obsolete abandoned cancelled canceled rejected historical erledigt abgeschlossen terminé \
    completado concluído завершено выполнено 已完成 完成 完了 완료";
const STAGES: &str = "phase phases milestone sprint session stage";
const DATE_LABELS: &str = "date session-date completion-date datum fecha дата 日期 日付 날짜";
/// Each entry of such a file is dated, and is meant to hold from then on.
const LESSON_NAMES: [&str; 4] = ["lesson", "learning", "gotcha", "jules"];
/// Claude Code's types of memory that say what holds, whenever they were written.
const LASTING_TYPES: [&str; 3] = ["feedback", "user", "reference"];
/// One or two ticks may be an example of a checklist.
const FEWEST_TICKS: usize = 3;
/// A status line belongs to the whole file only at its top.
const HEAD_LINES: usize = 8;

static DATE: LazyLock<Regex> = LazyLock::new(|| {
    let (year, month, day) = ("20[0-9]{2}", "(?:0?[1-9]|1[0-2])", "(?:0?[1-9]|[12][0-9]|3[01])");
    let forms = [
        format!("{year}[-_./年]{month}[-_./月]{day}日?"),
        format!("{year}(?:0[1-9]|1[0-2])[0-3][0-9]"),
        format!("{day}[./]{day}[./]{year}"),
    ];
    Regex::new(&format!("(?:^|[^0-9])(?:{})(?:[^0-9]|$)", forms.join("|"))).unwrap()
});

pub fn is_file(file: &File) -> bool {
    let (front, body) = (&file.document.front, &file.document.text[file.document.front.end..]);
    let stem = file.found.file_stem().unwrap_or_default().to_string_lossy();
    let mut folders = folders(file);
    if is_among(NAMES, &stem) || is_among(FILE_NAMES, &stem) || folders.any(|name| is_among(NAMES, &name)) {
        return true;
    }
    let head = || body.lines().filter(|line| !line.trim().is_empty()).take(HEAD_LINES);
    let status = front.get("status").or_else(|| head().find_map(status));
    let title = head().next().and_then(|line| line.strip_prefix("# "));
    if !is_lessons(file) && is_report(&stem, title) {
        return true;
    }
    let is_dated = DATE.is_match(&stem)
        || head().any(is_dateline)
        || title.is_some_and(|title| DATE.is_match(title) && !slug(title).contains("update"))
        || self::folders(file).any(|name| DATE.is_match(&name));
    match status {
        _ if is_lessons(file) => false,
        Some(status) if has_ended(status) => true,
        _ => match (ticks(body), status) {
            ((ticked, 0), _) if ticked >= FEWEST_TICKS => true,
            // A plan that is still open bears the date on which it was made.
            ((_, open), status) => is_dated && open == 0 && status.is_none_or(|it| slug(it) != "accepted"),
        },
    }
}

/// The notes of one dated session, whatever they leave open, or of a numbered stage that is named as ended.
fn is_report(stem: &str, title: Option<&str>) -> bool {
    [Some(stem), title].into_iter().flatten().any(|name| {
        let slug = slug(name);
        let words: Vec<&str> = slug.split('-').collect();
        let is_stage = words.iter().any(|word| is_among(STAGES, word));
        (words[0] == "session" && DATE.is_match(name))
            || (is_stage && words.last().is_some_and(|last| has_ended(last)))
    })
}

/// "**Date:** 2026-03-01", but not "Last updated: 2026-03-01".
fn is_dateline(line: &str) -> bool {
    line.split_once([':', '：'])
        .is_some_and(|(label, value)| is_among(DATE_LABELS, label) && DATE.is_match(value))
}

pub fn is_piece(piece: &Piece, is_lessons: bool) -> bool {
    let is_past = |heading: &String| is_among(NAMES, heading) || (!is_lessons && is_diary(heading));
    let is_ticked = |line: &str| line.trim().is_empty() || tick(line) == Some(true);
    piece.headings.iter().any(is_past) || piece.text.lines().all(is_ticked)
}

pub fn is_lessons(file: &File) -> bool {
    let own = file.found.iter().rev().take(2).map(|part| part.to_string_lossy().to_lowercase());
    file.document.front.get("type").is_some_and(|kind| LASTING_TYPES.contains(&kind))
        || own.into_iter().any(|part| LESSON_NAMES.iter().any(|name| part.contains(name)))
}

fn folders(file: &File) -> impl Iterator<Item = std::borrow::Cow<'_, str>> {
    let below = file.found.parent().and_then(|folder| folder.strip_prefix(&file.home.base).ok());
    below.into_iter().flatten().map(|name| name.to_string_lossy())
}

fn is_among(names: &str, name: &str) -> bool {
    let name = slug(name);
    names.split(' ').any(|known| known == name)
}

/// A date with little else, such as "Session 2026-03-01" or "[1.4.0] - 2026-03-01", where "Auth (2026-03-01)"
/// names a subject and says when it was last looked at.
fn is_diary(heading: &str) -> bool {
    let Some(date) = DATE.find(heading) else { return false };
    let words = |text: &str| text.split(|c: char| !c.is_alphabetic()).filter(|word| word.len() > 1).count();
    let (before, after) = (words(&heading[..date.start()]), words(&heading[date.end()..]));
    before + after == 0 || (before + after == 1 && !date.as_str().starts_with(['(', '（']))
}

/// What follows "Status:", in whatever emphasis.
fn status(line: &str) -> Option<&str> {
    let (label, value) = line.split_once([':', '：'])?;
    is_among("status statut estado статус 状态 ステータス 상태", label).then_some(value)
}

fn has_ended(status: &str) -> bool {
    slug(status).split('-').next().is_some_and(|word| is_among(ENDED, word))
}

/// How many boxes are ticked, and how many open.
fn ticks(text: &str) -> (usize, usize) {
    let count = |state| text.lines().filter(|line| tick(line) == Some(state)).count();
    (count(true), count(false))
}

fn tick(line: &str) -> Option<bool> {
    match line.trim_start_matches(|c: char| c.is_ascii_digit() || " \t-*+.)".contains(c)).get(..4)? {
        "[x] " | "[X] " => Some(true),
        "[ ] " => Some(false),
        _ => None,
    }
}
