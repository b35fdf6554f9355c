mod instructions;

use helix_bg_core::cache::Cache;
use helix_bg_core::checkout::head_stamp;
use helix_bg_core::problem::ProblemKind;
use helix_bg_fixture::{DATES, Sample, time};

use super::sample::{Checking, World, checked_in};
use super::*;

const BODY: &str =
    "(sum: u32) -> u32 {\n    let rate = table().lookup(Region::Home);\n    sum + sum * rate / 100\n}\n";

fn changes(world: &World) -> Vec<String> {
    world
        .code
        .stale
        .iter()
        .map(|stale| format!("{} {}", stale.change.name, stale.change.predicate()))
        .collect()
}

/// Each case is a note, and what is said of it.
#[track_caller]
fn check(sample: &Sample, cases: &[(&str, &str)]) {
    let world = sample.notes(&cases.iter().map(|(note, _)| *note).collect::<Vec<_>>());
    assert_eq!(world.code.problems, []);
    for (i, (note, expected)) in cases.iter().enumerate() {
        let said = world.code.stale.iter().zip(changes(&world)).filter(|(stale, _)| stale.note == i);
        assert_eq!(said.map(|(_, text)| text).collect::<Vec<_>>().join("; "), *expected, "{note}");
    }
}

fn renaming() -> Sample {
    Sample::changing(
        &[("src/tax.rs", &format!("fn add_vat{BODY}"))],
        &[("src/tax.rs", &format!("fn with_tax{BODY}"))],
    )
}

#[test]
fn each_language_reports_renames_removals_and_parameters_but_not_reformatting() {
    let languages = [
        ("a.rs", "fn NAME(PARAMS) -> u32 { BODY }\n", "sum: u32", "tip: u32", "//"),
        ("a.swift", "func NAME(PARAMS) -> Int { return BODY }\n", "sum: Int", "tip: Int", "//"),
        ("a.py", "def NAME(PARAMS):\n    return BODY\n", "sum", "tip", "#"),
        ("a.ts", "export function NAME(PARAMS) { return BODY }\n", "sum: number", "tip: number", "//"),
        ("a.js", "const NAME = (PARAMS) => { return BODY }\n", "sum", "tip", "//"),
        ("a.go", "func NAME(PARAMS) int { return BODY }\n", "sum int", "tip int", "//"),
        ("a.c", "int NAME(PARAMS) { return BODY; }\n", "int sum", "int tip", "//"),
        ("A.java", "int NAME(PARAMS) { return BODY; }\n", "int sum", "int tip", "//"),
    ];
    for (path, form, sum, tip, comment) in languages {
        let function = |name, parameters: &str, body| {
            form.replace("NAME", name).replace("PARAMS", parameters).replace("BODY", body)
        };
        let file = |functions: &[String]| match path {
            "A.java" => format!("class A {{\n{}}}\n", functions.concat()),
            "a.go" => format!("package a\n{}", functions.concat()),
            _ => functions.concat(),
        };
        let vat = "sum + sum * lookup(home, today) / 100";
        let before = [
            function("addVat", sum, vat),
            function("voidSale", sum, "libUndo(sum)"),
            function("payCash", sum, "1"),
            function("payCard", sum, "2"),
        ];
        let after = [
            format!("{comment} voidSale is no more\n"),
            function("withTax", sum, vat),
            function("payCash", &format!("{sum}, {tip}"), "1"),
            function("payCard", &format!("\n    {sum}"), "3"),
        ];
        let sample = Sample::changing(&[(path, &file(&before))], &[(path, &file(&after))]);
        let cases = [
            ("Call addVat last.", "addVat is now withTax"),
            ("`voidSale` is slow.", "voidSale was removed"),
            ("payCash(sum) opens the drawer.", "payCash now takes (sum, tip)"),
            ("payCash(sum, tip) is planned.", ""),
            ("payCard(sum) and `libUndo` block.", ""),
        ];
        println!("{path}");
        check(&sample, &cases);
    }
}

#[test]
fn another_language_is_checked_by_whole_words() {
    let before = "def add_vat(sum)\n  Money.round_up(sum)\nend\ndef add_tip(sum)\nend\n";
    let sample = Sample::changing(
        &[("till.rb", before)],
        &[("till.rb", "# add_vat\ndef add_tip(sum)\n  add_vat_later\nend\n")],
    );
    check(&sample, &[("`add_vat` rounds.", "add_vat was removed"), ("`add_tip` and `round_up`", "")]);
}

#[test]
fn a_name_that_survives_outside_the_code_is_gone() {
    let survivors = [
        ("src/tax.py", "'''add_vat'''\nlog('add_vat is gone')\nfrom money import add_tip\n"),
        ("tests/test_tax.py", "def add_vat(): pass\n"),
        ("CHANGELOG.md", "add_vat"),
        ("data.json", "{\"add_vat\": 1}"),
    ];
    let before = [
        ("src/tax.py", "def add_vat(): pass\ndef add_tip(): pass\n"),
        ("tests/test_tax.py", "def make_sale(a): yield a\n"),
    ];
    let cases =
        [("`add_vat`", "add_vat was removed"), ("`add_tip`", ""), ("`make_sale`", "make_sale was removed")];
    check(&Sample::changing(&before, &survivors), &cases);
}

#[test]
fn members_are_checked_in_their_own_type() {
    let before = "class Till:\n  def open(self): pass\n  def count(self): pass\n  def lock(self): pass\nclass Door:\n  def open(self): pass\n";
    let after = "class Base:\n  def lock(self): pass\nclass Till(Base):\n  pass\nclass Door:\n  def open(self): pass\n\
        class Drawer:\n  def count(self): pass\n";
    let cases = [
        ("`Till.open` beeps.", "Till.open was removed"),
        ("`Till::count` is slow.", "Till::count moved to Drawer::count"),
        ("`Till.lock`, `Door.open`, `open`, `os.open` and `Path.count`", ""),
    ];
    check(&Sample::changing(&[("till.py", before)], &[("till.py", after)]), &cases);
}

#[test]
fn a_symbol_has_moved_only_for_a_note_that_says_where_it_was() {
    let function = format!("fn add_vat{BODY}");
    let sample = Sample::changing(
        &[("src/sale.rs", &format!("fn sell() {{}}\n{function}"))],
        &[("src/sale.rs", "fn sell() {}\n"), ("src/tax.rs", &function)],
    );
    let moved = "add_vat moved to src/tax.rs";
    check(
        &sample,
        &[
            ("`add_vat`", ""),
            ("`sale::add_vat`", moved),
            ("`add_vat` in src/sale.rs", moved),
            ("`other::add_vat`", ""),
        ],
    );
}

#[test]
fn flags_variables_and_scripts() {
    let before = "cli.add_argument('--dry-run')\ncli.add_argument('--no-tip')\nrun(['git', '--no-pager'])\n\
        port = env('TILL_PORT')\nkey = env('GITHUB_TOKEN')\nhome = env('TILL_HOME')\n";
    let after = "cli.add_argument('--no-tip')\nport = env('TILL_LISTEN_PORT')\nhome = env('TILL_HOME')\n";
    let scripts = |entry| format!("{{\n\"scripts\": {{\n{entry}\n}}\n}}\n");
    let sample = Sample::changing(
        &[("till.py", before), ("package.json", &scripts("\"lint\": \"a\",\n\"test\": \"b\""))],
        &[("till.py", after), ("package.json", &scripts("\"test\": \"b\""))],
    );
    let cases = [
        ("Try --dry-run first.", "--dry-run was removed"),
        ("Set TILL_PORT.", "TILL_PORT is now TILL_LISTEN_PORT"),
        ("`npm run lint`", "lint was removed"),
        ("`--no-tip`, `--no-pager`, `rsync --dry-run`, GITHUB_TOKEN, $TILL_HOME, `npm run test`", ""),
    ];
    check(&sample, &cases);
}

#[test]
fn a_target_is_renamed_only_if_it_keeps_its_recipe() {
    let sample = Sample::changing(
        &[("Makefile", "till-up:\n\tcompose up\ntill-lint:\n\truff check\n")],
        &[("Makefile", "till-build:\n\tbuild image\ntill-check:\n\truff check\n")],
    );
    check(
        &sample,
        &[("`make till-up`", "till-up was removed"), ("`make till-lint`", "till-lint is now till-check")],
    );
}

#[test]
fn a_bare_everyday_call_is_to_no_method() {
    let class = |parameters: &str| format!("class Job:\n  def spawn(self, {parameters}): pass\n");
    let sample = Sample::changing(&[("a.py", &class("a"))], &[("a.py", &class("a, b"))]);
    check(&sample, &[("`spawn(task)`", ""), ("`Job.spawn(a)`", "Job.spawn now takes (a, b)")]);
}

#[test]
fn the_hunk_of_a_rename_shows_the_new_name_wherever_it_went() {
    let sample = Sample::changing(
        &[("src/sale.rs", &format!("fn sell() {{}}\nfn add_vat{BODY}"))],
        &[("src/sale.rs", "fn sell() {}\n"), ("src/tax.rs", &format!("fn with_tax{BODY}"))],
    );
    let diff = &sample.notes(&["`add_vat`"]).code.stale[0].change.hunk.diff;
    assert!(diff.ends_with("\n src/tax.rs:\n+fn with_tax(sum: u32) -> u32 {"), "{diff}");
}

#[test]
fn a_call_that_names_no_lost_parameter_may_still_fit() {
    let sample =
        Sample::changing(&[("a.py", "def pay_cash(sum): pass")], &[("a.py", "def pay_cash(total): pass")]);
    let is_minor = |note| sample.notes(&[note]).code.stale[0].change.minor;
    assert_eq!(["`pay_cash(five)`", "`pay_cash(sum=5)`"].map(is_minor), [true, false]);
}

#[test]
fn a_variable_lives_on_as_a_field_of_the_settings() {
    let sample = Sample::changing(
        &[("a.py", "port = env('TILL_PORT')\nhome = env('TILL_HOME')\n")],
        &[("a.py", "class Settings(BaseSettings):\n  till_port: int\n")],
    );
    check(&sample, &[("Set TILL_PORT and TILL_HOME.", "TILL_HOME was removed")]);
}

#[test]
fn a_new_optional_parameter_breaks_no_call() {
    let languages = [
        ("a.py", "def payCash(PARAMS): pass\n", "sum", "sum, tip: int = 0, *more, **rest"),
        ("a.ts", "function payCash(PARAMS) {}\n", "sum: number", "sum: number, tip = 0, a?: A, ...more: A[]"),
        ("a.js", "function payCash(PARAMS) {}\n", "sum", "sum, tip = 0, ...more"),
        ("a.swift", "func payCash(PARAMS) {}\n", "sum: Int", "sum: Int, tip: Int = 0"),
        ("a.go", "package a\nfunc payCash(PARAMS) {}\n", "sum int", "sum int, more ...int"),
    ];
    for (path, form, old, new) in languages {
        let [old, new] = [old, new].map(|parameters| form.replace("PARAMS", parameters));
        println!("{path}");
        check(&Sample::changing(&[(path, &old)], &[(path, &new)]), &[("`payCash(sum)`", "")]);
    }
    let sample = Sample::changing(
        &[("a.py", "def pay_cash(sum, tip=0): pass")],
        &[("a.py", "def pay_cash(sum): pass")],
    );
    check(&sample, &[("`pay_cash(sum)`", ""), ("`pay_cash(sum, tip=1)`", "pay_cash now takes (sum)")]);
}

#[test]
fn names_that_a_program_offers_as_strings() {
    let before = "app.get('/api/refunds', list)\napp.get('/api/sales', list)\nserver.tool('void_sale', a)\n\
        server.tool('open_till', b)\ncli.command('purge <days>')\nfetch('their_key')\nclass CountCashTool {}\n\
        app.put('/tips/:id', a)\napp.put('/api/sales/:id', a)\n";
    let after = "api.get('/sales', list)\nclass OpenTillTool {}\n";
    let package = ("package.json", "{\n\"name\": \"till\"\n}");
    let cases = [
        ("`GET /api/refunds`", "/api/refunds was removed"),
        ("`PUT /tips/:id` and `/api/sales/:id`", "/tips/:id was removed"),
        ("`void_sale(id)`", "void_sale was removed"),
        ("`count_cash`", "count_cash was removed"),
        ("`till purge 3`", "purge was removed"),
        ("`/api/sales`, `open_till`, `their_key` and `apt purge vim`", ""),
    ];
    check(&Sample::changing(&[("cli.js", before), package], &[("cli.js", after)]), &cases);
}

#[test]
fn an_ordinary_word_is_gone_from_its_module_or_from_all_the_code() {
    let before = [("tax.py", "def round(a): pass\ndef settle(): pass\n"), ("tip.py", "def round(a): pass\n")];
    let after = [("tax.py", "# Sums settle at night.\nRATE = 1\n")];
    let cases = [
        ("`tax.round()`", "tax.round was removed"),
        ("`settle`", "settle was removed"),
        ("`round` and `tip.round()`", ""),
    ];
    check(&Sample::changing(&before, &after), &cases);
}

#[test]
fn mocks_archives_and_stubs_keep_nothing_alive() {
    let rates: String = (0..30).map(|i| format!("RATE_{i} = {i}\n")).collect();
    let before =
        [("tools/ship.sh", "echo"), ("src/pay.py", "def pay_cash(): pass\n"), ("src/tax.py", &rates)];
    let after = [
        ("tools/ship.sh", ""),
        ("archive/tools/ship.sh", "echo"),
        ("src/pay.py", "x = 1\n"),
        ("src/mocks/pay.py", "def pay_cash(): pass\n"),
        ("src/tax.py", "from money.rates import *\n"),
        ("src/money/rates.py", &rates),
    ];
    let cases = [
        ("`tools/ship.sh`", "tools/ship.sh moved to archive/tools/ship.sh"),
        ("`pay_cash`", "pay_cash was removed"),
        ("`src/tax.py`", "src/tax.py moved to src/money/rates.py"),
        ("`src/pay.py`", ""),
    ];
    check(&Sample::changing(&before, &after), &cases);
}

#[test]
fn examples_strings_records_and_exempt_lines_cite_nothing() {
    let sample = Sample::changing(&[("a.rs", "struct ShopApp; struct Filter;")], &[("a.rs", "// none")]);
    let cases = [
        ("Types are nouns (e.g., `Till`, `ShopApp`).", ""),
        ("Use PascalCase for types: `ShopApp`.", ""),
        ("Keys are short: `\"Filter Title\"`.", ""),
        ("- [x] Add `ShopApp`", ""),
        ("`ShopApp` starts it. <!-- helix-bg: ignore -->", ""),
        ("Outdated: see below.⏎`ShopApp` starts it.", ""),
        ("| Sort | Example |⏎|---|---|⏎| Type | `ShopApp` |", ""),
        ("| Type | Example |⏎|---|---|⏎| `ShopApp` | A till |", "ShopApp was removed"),
        ("```rust⏎struct ShopApp;⏎run(ShopApp);⏎```", ""),
        ("```rust⏎run(ShopApp);⏎```", "ShopApp was removed"),
        ("Never use `Filter` or `ShopApp`.", ""),
        ("Never start without `ShopApp`.", "ShopApp was removed"),
        ("Parts (e.g. views) start in `ShopApp`.", "ShopApp was removed"),
        ("See, for example, `ShopApp`.", "ShopApp was removed"),
    ];
    check(&sample, &cases);
    let mut world = World::new("till/a  2026-02-01  `ShopApp` starts it.");
    world.notes[0].role = helix_bg_core::purpose::Role::Record;
    assert_eq!(changes(&sample.checked(world)), [""; 0]);
}

#[test]
fn files_folders_and_globs() {
    let before = [
        ("src/tax.rs", "// tax"),
        ("src/tip.rs", "// tip"),
        ("rates/eu.toml", "eu = 1"),
        ("old/a.sql", "a"),
        ("local.toml", "l"),
    ];
    let after = [
        ("src/tax.rs", ""),
        ("src/money/tax.rs", "// tax"),
        ("rates/eu.toml", ""),
        ("tables/eu.toml", "eu = 1"),
        ("old/a.sql", ""),
        ("local.toml", ""),
        (".gitignore", "local.toml"),
    ];
    let cases = [
        ("src/tax.rs:4", "src/tax.rs moved to src/money/tax.rs"),
        ("src/{tax,tip}.rs", "src/tax.rs moved to src/money/tax.rs"),
        ("`rates/`", "rates/ is now tables"),
        ("`rates/*.toml`", "rates/*.toml is now tables/*.toml"),
        ("`old/*.sql`", "old/*.sql was removed"),
        ("tax.rs, `src/**/*.rs`, local.toml, src/never.rs and /etc/old/a.sql", ""),
    ];
    check(&Sample::changing(&before, &after), &cases);
}

#[test]
fn a_whole_path_is_not_satisfied_by_a_namesake() {
    let before = [("src/tax.rs", "// tax"), ("src/tip.rs", "// tip"), ("src/net/wire.rs", "// wire")];
    let gone = before.map(|(path, _)| (path, ""));
    let added = [
        ("tool/src/tax.rs", "fn unrelated() {}"),
        ("src/levy.rs", "// tax"),
        ("core/src/tip.rs", "// tip"),
        ("src/wire.rs", "// wire"),
    ];
    let sample = Sample::changing(&before, &[&gone[..], &added].concat());
    check(
        &sample,
        &[
            ("src/tax.rs", "src/tax.rs is now src/levy.rs"),
            ("src/tip.rs", ""),
            ("src/net/", "src/net/ moved to src"),
        ],
    );
    assert_eq!(sample.notes(&["src/net/"]).code.stale[0].change.respelling, None);
}

#[test]
fn a_name_in_many_files_is_still_followed() {
    let files = |name: &str, remark: &str| -> Vec<(String, String)> {
        let user = |i| (format!("user{i}.py"), format!("# {remark}\nprint({name}.EURO)\n"));
        (0..20).map(user).chain([("z.py".to_owned(), format!("class {name}:\n    EURO = 1\n"))]).collect()
    };
    let [before, after] = [files("Coin", "sums"), files("Currency", "Coin sums")];
    let [before, after] = [&before, &after]
        .map(|files| files.iter().map(|(path, text)| (&**path, &**text)).collect::<Vec<_>>());
    check(
        &Sample::changing(&before, &after),
        &[("`Coin`", "Coin is now Currency"), ("`print()` and `EURO`", "")],
    );
}

#[test]
fn a_rename_is_followed_to_the_present_name_and_blamed_on_the_merge() {
    let sample = Sample::new();
    sample.commit(DATES[0], &[("src/tax.rs", &format!("fn add_vat{BODY}"))]);
    sample.git(&["checkout", "-qb", "topic"]);
    sample.commit("2026-02-10", &[("src/tax.rs", &format!("fn with_tax{BODY}"))]);
    sample.git(&["checkout", "-q", "main"]);
    sample.git(&["merge", "-q", "--no-ff", "-m", "Merge", "topic"]);
    let merge = sample.git(&["rev-parse", "HEAD"]);
    sample.commit(
        "2026-04-01",
        &[("src/tax.rs", "fn other() {}\n"), ("src/sum.rs", &format!("fn gross{BODY}"))],
    );
    let world = sample.notes(&["`add_vat`"]);
    assert_eq!(changes(&world), ["add_vat is now gross"]);
    let hunk = &world.code.stale[0].change.hunk;
    assert_eq!((&hunk.commit, hunk.path.as_str()), (&merge, "src/tax.rs"));
    assert!(hunk.diff.starts_with("-fn add_vat(sum: u32) -> u32 {\n+fn with_tax("), "{}", hunk.diff);
}

#[test]
fn only_what_was_defined_when_the_note_was_written_counts() {
    let dates = ["2025-12-01", "2026-01-05T11:00", "2026-03-02", "2026-03-02"];
    let mut world = World::new(&dates.map(|date| format!("till/a  {date}  Call add_vat.")).join("\n"));
    world.notes[3].created = None;
    let world = renaming().checked(world);
    assert_eq!(world.code.stale.iter().map(|stale| stale.note).collect::<Vec<_>>(), [1, 3]);
}

#[test]
fn a_feature_branch_outdates_nothing() {
    let sample = renaming();
    let stamp = head_stamp(&sample.root).unwrap();
    sample.git(&["checkout", "-qb", "experiment"]);
    sample.commit("2026-04-01", &[("src/tax.rs", "")]);
    for _detached in [false, true] {
        check(&sample, &[("`add_vat` in src/tax.rs", "add_vat is now with_tax")]);
        sample.git(&["checkout", "-q", "--detach"]);
    }
    sample.git(&["checkout", "-q", "main"]);
    sample.git(&["pack-refs", "--all"]);
    assert_eq!(head_stamp(&sample.root).unwrap(), stamp);
    sample.commit("2026-04-02", &[]);
    assert_ne!(head_stamp(&sample.root).unwrap(), stamp);
}

#[test]
fn a_missing_shallow_or_damaged_repository_is_one_problem() {
    let sample = renaming();
    sample.git(&["clone", "-q", "--depth=1", &format!("file://{}", sample.root.display()), "../shallow"]);
    let blob = sample.git(&["rev-parse", "HEAD:src/tax.rs"]);
    std::fs::remove_file(sample.root.join(".git/objects").join(&blob[..2]).join(&blob[2..])).unwrap();
    for (folder, cause) in [("absent", "no such folder"), ("shallow", "shallow clone"), ("till", "damaged")] {
        let notes = World::new("till/a  2026-02-01  Call add_vat.\ntill/b  2026-02-01  `add_vat` rounds.");
        let facts = checked_in(&sample.root.with_file_name(folder), notes).code;
        assert!(matches!(&facts.problems[..], [one] if one.message.contains(cause)), "{:?}", facts.problems);
        assert_eq!((facts.stale.len(), facts.unchecked), (0, vec![Some("till".to_owned())]));
    }
}

#[test]
fn a_repository_is_found_by_name_if_it_has_had_the_cited_files() {
    let sample = Sample::changing(&[("src/tax.rs", "// tax")], &[("src/tax.rs", "")]);
    let found = |topic: &str, cite: &str| {
        let mut world = World::new(&format!("{topic}  2026-02-01  Rates.\n{topic}  2026-02-01  Sums."));
        world.notes.iter_mut().for_each(|note| note.cites = vec![cite.to_owned()]);
        let facts = look_up(
            &world.notes,
            &Chosen::default(),
            &Respelled::default(),
            sample.home.path(),
            &Cache::in_memory(),
            &|_| {},
        );
        (facts.stale.len(), facts.problems.iter().map(|problem| problem.kind).collect::<Vec<_>>())
    };
    assert_eq!(found("till/a", "src/tax.rs:3"), (2, vec![]));
    assert_eq!(found("shop/a", &format!("{}/src/tax.rs:3", sample.root.display())), (2, vec![]));
    assert_eq!(found("till/a", "lib/other.py"), (0, vec![ProblemKind::Repository]));
    assert_eq!(found("shop/a", "src/tax.rs"), (0, vec![ProblemKind::Notice]));
    assert_eq!(found("recipes/a", "a cookery book"), (0, vec![]));
}

#[test]
fn answers_are_kept_while_the_head_stands_still() {
    let (sample, cache) = (renaming(), Cache::in_memory());
    let notes = World::new("till/a  2026-02-01  Call add_vat.").notes;
    let stale = || {
        look_up(&notes, &Chosen::default(), &Respelled::default(), sample.home.path(), &cache, &|_| {})
            .stale
            .len()
    };
    assert_eq!(stale(), 1);
    let tree = sample.git(&["rev-parse", "HEAD~:src"]);
    let object = sample.root.join(".git/objects").join(&tree[..2]).join(&tree[2..]);
    std::fs::rename(&object, sample.home.path().join("aside")).unwrap();
    assert_eq!(stale(), 1, "the history was read again");
    std::fs::rename(sample.home.path().join("aside"), &object).unwrap();
    sample.git(&["revert", "--no-edit", "HEAD"]);
    assert_eq!(stale(), 0);
}

#[test]
fn lines_are_dated_by_their_last_commit() {
    let sample = Sample::changing(&[("a.md", "one\ntwo\n")], &[("a.md", "  one\nthree\n")]);
    let noon = |date: &str| Some(time(&format!("{date}T12:00")));
    let times = git::line_times(&sample.root.join("a.md"), "new\r\none\r\nthree\r\n");
    assert_eq!(times, Some(vec![None, noon(DATES[0]), noon(DATES[2])]));
    sample.write(&[("b.md", "one")]);
    assert_eq!(git::line_times(&sample.root.join("b.md"), "one"), None);
}

#[test]
fn a_hostile_configuration_runs_nothing() {
    use std::os::unix::fs::PermissionsExt;
    let sample = renaming();
    sample.commit(
        "2026-03-02",
        &[(".gitattributes", "* filter=x diff=x\n"), ("AGENTS.md", "Call `with_tax`.\n")],
    );
    let (program, mark) = (sample.home.path().join("post-index-change"), sample.home.path().join("ran"));
    std::fs::write(&program, format!("#!/bin/sh\ntouch '{}'\nexit 1\n", mark.display())).unwrap();
    std::fs::set_permissions(&program, std::fs::Permissions::from_mode(0o755)).unwrap();
    let programs = "core.fsmonitor core.pager core.sshCommand core.alternateRefsCommand diff.external diff.x.command \
        diff.x.textconv filter.x.clean filter.x.smudge filter.x.process gpg.program remote.origin.uploadpack";
    let others = [
        ("core.hooksPath", sample.home.path().to_str().unwrap()),
        ("log.showSignature", "true"),
        ("blame.ignoreRevsFile", "absent"),
        ("protocol.file.allow", "always"),
        ("remote.origin.url", sample.root.to_str().unwrap()),
        ("remote.origin.promisor", "true"),
    ];
    let blob = sample.git(&["rev-parse", "HEAD:src/tax.rs"]);
    for (key, value) in programs.split_whitespace().map(|key| (key, program.to_str().unwrap())).chain(others)
    {
        sample.git(&["config", key, value]);
    }
    sample.write(&[("AGENTS.md", "Call `with_tax`.\nAlways.\n")]);

    check(&sample, &[("`add_vat`", "add_vat is now with_tax")]);
    assert!(git::line_times(&sample.root.join("AGENTS.md"), "").is_some());
    let (agents, git) = (sample.root.join("AGENTS.md"), git::Git::open(&sample.root).unwrap());
    assert!(git::line_commits(&agents, "").is_some());
    review_staged(&git, &World::new("till/a  2026-02-01  `add_vat`").notes, |_, _| Written::Unknown).unwrap();
    // A promisor remote is asked for what is missing.
    std::fs::remove_file(sample.root.join(".git/objects").join(&blob[..2]).join(&blob[2..])).unwrap();
    assert_eq!(sample.notes(&["`add_vat`"]).code.problems.len(), 1);
    assert!(!mark.exists());

    std::process::Command::new("git").arg("status").current_dir(&sample.root).output().unwrap();
    assert!(mark.exists(), "the trap was not set");
}
