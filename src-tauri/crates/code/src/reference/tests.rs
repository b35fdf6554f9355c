use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

#[track_caller]
fn check(text: &str, expected: &str) {
    let describe = |mention: &Mention| match &mention.reference {
        Reference::Path(path) => format!("path {path}"),
        Reference::Glob(glob) => format!("glob {glob}"),
        Reference::Flag(flag, _) => format!("flag {flag}"),
        Reference::Script(script) | Reference::Task(script, _) => format!("script {script}"),
        Reference::Symbol(Symbol { qualifier: Some(owner), name, .. }) => format!("{name} of {owner}"),
        other => other.name().to_owned(),
    };
    assert_eq!(mentions(text, &[]).iter().map(describe).collect::<Vec<_>>().join(", "), expected, "{text}");
}

#[test]
fn paths() {
    check(
        "See src/tax.rs:12, **docs/VAT.md** and `rates/`.",
        "path src/tax.rs, path docs/VAT.md, path rates/",
    );
    check("[rates](../docs/rates.md#eu) and Makefile", "path ../docs/rates.md, path Makefile");
    check("Cash and/or card, https://example.org/a/b.rs, ~/.till/config.toml, 3/4", "");
    check("`src/tax.rs::add_vat`", "path src/tax.rs, add_vat");
}

#[test]
fn symbols_with_and_without_backticks() {
    check(
        "add_vat, addVat and VatTable round; so do `total` and refund(order).",
        "add_vat, addVat, VatTable, total, refund",
    );
    check("Receipts list every item(s) in EUR, as the APIs do.", "");
    check("`Drawer::open` or Drawer.close()", "Drawer, open of Drawer, Drawer, close of Drawer");
    check("`@Audited` reads $TILL_PORT", "Audited, TILL_PORT");
    check("open_drawer/close_drawer", "open_drawer, close_drawer");
    check("`mem:tax/rates` and `node:fs`", "");
}

#[test]
fn flags_and_scripts() {
    check("Pass --dry-run, or `till --port=80`.", "flag --dry-run, flag --port");
    check("`git push --force` -- carefully", "");
    check("`npm run lint:all` to make sure of a well-known `till-sync`", "script lint:all, script till-sync");
    check("`make -j 8 V=1 docs`, but not `make -C ../site docs`", "script docs, path ../site");
    check(
        "`uv run tally`, `uv run poe lint`, `bundle exec rake till:close`",
        "script tally, script lint, exec, script till:close",
    );
}

#[test]
fn globs_and_brace_lists() {
    check("`rates/*.toml`, but not `*.js` or *this*", "glob rates/*.toml");
    check(
        "src/{tax, tip}.rs and `Drawer::{open,close}`",
        "path src/tax.rs, path src/tip.rs, open of Drawer, close of Drawer",
    );
}

#[test]
fn a_note_that_says_a_thing_is_gone_does_not_cite_it() {
    for text in [
        "We removed `add_vat` and `add_tip`.",
        "add_vat was renamed last week.",
        "Help with migrating the callers from `add_vat`.",
        "`add_vat()` no longer exists.",
        "The `Tax::add_vat` method has been deleted.",
        "src/tax.rs (removed) held the rates; see src/tax.rs in the history.",
        "add_vat rounded down. It was removed in May.",
        "Never reintroduce `add_vat`.",
        "The rate table superseded `add_vat`.",
        "~~Round first, and then\ncall `add_vat`.~~",
        "`add_vat` und `add_tip` wurden im Mai durch Tabellen ersetzt.",
        "Hemos eliminado la función `add_vat`.",
        "`src/tax.rs` a été remplacé par une table.",
        "`add_vat()` foi removida em maio.",
        "Мы удалили функцию `add_vat`.",
        "`add_vat` 已被移除。",
        "`add_vat` は五月に削除されました。",
        "`add_vat`는 삭제되었습니다.",
    ] {
        assert!(
            mentions(text, &[])
                .iter()
                .all(|mention| !mention.reference.name().contains("vat") && !mention.reference.is_path()),
            "{text}"
        );
    }
    check("void_sale restores deleted items.", "void_sale");
    check("Items are removed by void_sale.", "void_sale");
    for text in [
        "~~Round by hand~~ `add_vat` rounds, ~~twice~~ once.",
        "The table was superseded by `add_vat`.",
        "`add_vat` entfernt alte Zeilen.",
        "Таблица заменена на `add_vat`.",
        "`add_vat` 删除旧的行。",
        "表は `add_vat` に置き換えられました。",
    ] {
        check(text, "add_vat");
    }
    check("Outdated rates make add_vat fail.", "add_vat");
    check("We removed the cache. Call add_vat each time.", "add_vat");
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 600,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_mention_is_spelled_where_it_says(
        text in r"(`|```\n|\*\*|[{},./:#@$*() \n-]|::|--|\.rs|src/|add_vat|Till|é|税|\PC|npm run |was removed){0,40}",
    ) {
        let cites = [text.clone()];
        for Mention { reference, range, around, qualifier, .. } in mentions(&text, &cites) {
            let spelled = format!("{}{}{}", around.0, &text[range], around.1);
            prop_assert_eq!(spelled.trim_end_matches('/'), reference.name());
            prop_assert!(qualifier.is_none_or(|range| text.get(range).is_some()));
        }
    }
}
