//! What holds for the repository's own instruction files.

use helix_bg_core::note::Place;
use helix_bg_core::purpose::Role;

use super::*;

/// Each note is a file and its text.
fn loaded(sample: &Sample, date: &str, notes: &[(&str, &str)]) -> World {
    let lines: Vec<String> = notes.iter().map(|(_, text)| format!("till/a  {date}  {text}")).collect();
    let mut world = World::new(&lines.join("\n"));
    for (note, (file, _)) in world.notes.iter_mut().zip(notes) {
        (note.place, note.role) = (Place::File { path: sample.root.join(file), line: 1 }, Role::Loaded);
    }
    world
}

/// Each case is a line of `AGENTS.md` that was written on `date`, and what is said of it.
#[track_caller]
fn check(sample: &Sample, date: &str, cases: &[(&str, &str)]) {
    let notes: Vec<_> = cases.iter().map(|(text, _)| ("AGENTS.md", *text)).collect();
    let world = sample.checked(loaded(sample, date, &notes));
    let said = |i: usize| {
        let own = world.code.stale.iter().zip(changes(&world)).filter(|(stale, _)| stale.note == i);
        own.map(|(_, text)| text).collect::<Vec<_>>().join("; ")
    };
    let wrong = cases.iter().enumerate().filter(|(i, (_, expected))| said(*i) != *expected);
    assert_eq!(wrong.map(|(i, (text, _))| format!("{text} => {}", said(i))).collect::<Vec<_>>(), [""; 0]);
}

fn package(node: &str, dependencies: &str, scripts: &str) -> String {
    format!(
        "{{\n\"engines\": {{\"node\": \"{node}\"}},\n\"dependencies\": {{{dependencies}}},\n\"scripts\": {{{scripts}}}\n}}"
    )
}

fn upgraded() -> Sample {
    let before = package(
        ">=20.9",
        r#""react": "^18.2.0", "zustand": "^4", "zod": "^3.1.0", "dayjs": "^1""#,
        r#""lint": "eslint .", "e2e": "cypress run""#,
    );
    let after = package(">=24.1.0", r#""react": "^19.1.0", "zod": "^3.1.0""#, r#""check": "eslint .""#);
    let lock = |zod| format!(r#"{{"packages": {{"node_modules/zod": {{"version": "{zod}"}}}}}}"#);
    Sample::changing(
        &[("package.json", &before), ("package-lock.json", &lock("3.1.4")), (".python-version", "3.11")],
        &[
            ("package.json", &after),
            ("package-lock.json", &lock("3.2.0")),
            (".python-version", "3.13"),
            ("src/time.js", "import dayjs from './vendored'"),
        ],
    )
}

#[test]
fn a_version_that_a_pin_has_left() {
    let cases = [
        ("It needs Node.js 20.9 or later.", "Node.js 20.9 is 24.1 in package.json"),
        ("- **UI:** React 18 with hooks", "React 18 is 19 in package.json"),
        ("| React | v18.2 |", "React 18.2 is 19.1 in package.json"),
        ("We use `zod` 3.1.4.", "zod 3.1.4 is 3.2.0 in package-lock.json"),
        ("Use Python 3.11.", "Python 3.11 is 3.13 in .python-version"),
        ("Use Python 3.11+ and Zod 3.1.", ""),
        ("React 18 renders effects twice.", ""),
        ("We upgraded to React 18.", ""),
        ("It supports React 18 and 19.", ""),
        ("Use step 18.", ""),
        ("It needs React 19.0 or later.", ""),
    ];
    check(&upgraded(), DATES[1], &cases);
}

#[test]
fn a_version_in_a_plain_sentence() {
    let cases = [
        ("Our Python version is 3.11.", "Python 3.11 is 3.13 in .python-version"),
        ("Python 3.11 is required.", "Python 3.11 is 3.13 in .python-version"),
        ("It is written in Python 3.11, not in Go.", "Python 3.11 is 3.13 in .python-version"),
        ("The till is a React 18 app.", "React 18 is 19 in package.json"),
    ];
    check(&upgraded(), DATES[1], &cases);
}

#[test]
fn a_remark_about_a_release_stays_true() {
    let remarks = [
        "Python 3.11 isn't allowed.",
        "| Python 3.11 | unsupported |",
        "Not allowed:⏎- Python 3.11",
        "Use the shim with Python 3.11 or older.",
        "Use the shim up to Python 3.11.",
        "Start-up is slower than with Python 3.11.",
        "Python 3.11 is the first with `tomllib`.",
        "Python 3.11 supports exception groups.",
        "`tomllib` requires Python 3.11.",
        "The tests hang on Python 3.11.",
        "With React 18, effects run twice.",
        "Updates are batched in React 18.",
        "A React 18 app batches its updates.",
        "It builds with React 18 and React 19.",
        "不支持 Python 3.11。",
    ];
    check(&upgraded(), DATES[1], &remarks.map(|text| (text, "")));
}

#[test]
fn a_version_is_mended_in_its_figures_alone() {
    let world = upgraded().notes(&["Use Node 20.9+."]);
    let stale = &world.code.stale[0];
    assert_eq!(stale.change.mend(&stale.mention), Some((9..13, "24.1".to_owned())));
    assert!(stale.change.hunk.diff.starts_with("-\"engines\""), "{}", stale.change.hunk.diff);
}

#[test]
fn a_version_that_was_too_old_when_it_was_written() {
    let cases = [
        ("Built with React 17.", "React 17 is 19 in package.json"),
        ("Use Node 26.", ""),
        ("Ids are React v4, always.", ""),
        ("Run Node 3 times.", ""),
    ];
    check(&upgraded(), "2026-04-01", &cases);
}

#[test]
fn two_files_that_give_different_versions() {
    let sample = Sample::changing(&[("a.py", "a = 1")], &[]);
    let notes = [
        ("AGENTS.md", "Use Python 3.12. Run phase 1."),
        ("CLAUDE.md", "Use Python 3.10. Run phase 2."),
        ("web/AGENTS.md", "Use Python 3.9."),
    ];
    let mut world = loaded(&sample, DATES[1], &notes);
    world.notes[2].scope.folder = Some("web".into());
    assert_eq!(changes(&sample.checked(world)), ["Python 3.10 is 3.12 in AGENTS.md"]);
}

#[test]
fn tasks_and_dependencies() {
    let cases = [
        ("`npm run lint`", "lint is now check"),
        ("`pnpm e2e`", "e2e was removed"),
        ("State is kept in Zustand.", "Zustand was removed"),
        ("`npm run deploy`", "deploy does not exist"),
        ("`pnpm tsc`, `make all`, `npm run check` and `dayjs`", ""),
        ("```sh⏎cd ../site⏎npm run deploy⏎```", ""),
    ];
    check(&upgraded(), DATES[1], &cases);
}

#[test]
fn a_path_that_never_existed() {
    let sample = Sample::new();
    let files = [
        ("src/net/wire-format.ts", "save('src/net/hosts.json')"),
        ("src/tax.ts", "// tax"),
        (".gitignore", "*.local.ts"),
    ];
    sample.commit(DATES[0], &files);
    sample.write(&[("src/draft.ts", "// not committed")]);
    let cases = [
        ("Tips are in `src/tip.ts`.", "src/tip.ts does not exist"),
        ("See `src/wire-format.ts`.", "src/wire-format.ts does not exist, but src/net/wire-format.ts does"),
        ("```⏎till/⏎├── src/⏎│   ├── tax.ts⏎│   └── tip.ts⏎```", "tip.ts does not exist"),
        ("```sh⏎./ship.sh --now⏎```", "./ship.sh does not exist"),
        ("[Tips](mdc:src/tip.ts)", "src/tip.ts does not exist"),
        ("`src/keys.local.ts`, `src/draft.ts`, `src/net/hosts.json`, `src/foo.ts` and `lib/tip.ts`", ""),
        ("`src/tax`, `src/tax.js` and `src/<name>.ts`", ""),
        ("Create `src/tip.ts` first.", ""),
        ("Do not use `src/tip.ts`.", ""),
        ("The build generates these:⏎- `src/tip.ts`", ""),
    ];
    check(&sample, DATES[1], &cases);
    assert_eq!(changes(&sample.notes(&["Tips are in `src/tip.ts`."])), [""; 0], "a memory may mean a branch");
}

#[test]
fn a_path_among_real_ones_or_that_the_reader_is_sent_to() {
    let files = [("api/a.py", "a"), ("web/a.ts", "a"), ("docs/a.md", "a"), ("packages/ui/a.ts", "a")];
    let sample = Sample::changing(&files, &[]);
    let cases = [
        ("```⏎till/⏎├── api/⏎├── web/⏎├── docs/⏎└── run.py⏎```", "run.py does not exist"),
        ("```⏎plugin/⏎├── api/⏎├── web/⏎├── docs/⏎└── run.py⏎```", ""),
        ("- `api/` serves⏎- `inbox/` fills⏎- `sent/` empties", ""),
        ("See `TAXES.md` for the rates.", "TAXES.md does not exist"),
        ("The till prints `TAXES.md`.", ""),
        ("Buttons are in `packages/site/parts/forms`.", "packages/site/parts/forms does not exist"),
        ("```js⏎// one⏎// two⏎// three⏎const someTotal = sum('api/a.py')⏎```", ""),
    ];
    check(&sample, DATES[1], &cases);
    let list = "- `api/` serves⏎- `web/` shows⏎- `docs/` tells⏎- `mobile/` rings";
    check(&sample, DATES[1], &[(list, "mobile/ does not exist")]);
}

#[test]
fn a_folder_that_may_be_empty_and_the_top_of_a_drawing() {
    let before =
        [("Shop/a.py", "a"), ("mail/sent/a.md", "a"), ("src/tax/a.py", "b"), ("runs/may/cash-up.md", "c")];
    let sample =
        Sample::changing(&before, &[("Shop/a.py", ""), ("runs/may/cash-up.md", ""), ("runs/may/b.md", "d")]);
    let cases = [
        ("Rates are in `src/tax/eu/`.", "src/tax/eu/ does not exist"),
        ("Letters are in `mail/sent/unread/`.", ""),
        ("```⏎Shop/⏎├── mail/⏎└── src/⏎```", ""),
    ];
    check(&sample, "2026-04-01", &cases);
    let drawn = |top: &str| format!("```⏎{top}⏎└── cash-up.md⏎```");
    check(
        &sample,
        DATES[1],
        &[(&drawn("runs/may/"), "cash-up.md was removed"), (&drawn("runs/<month>/"), "")],
    );
}

#[test]
fn a_skill_counts_for_its_names_once_it_cites_the_repositorys_code() {
    let before = [
        ("src/tax.py", "def add_vat(): pass\nclass TaxRate: pass"),
        ("commands/a.md", "a"),
        ("src/tip.py", "a = 1"),
    ];
    let sample = Sample::changing(&before, &[("src/tax.py", "b = 1"), ("commands/a.md", "")]);
    let said = |text: &str| {
        changes(&sample.checked(loaded(&sample, DATES[1], &[(".claude/skills/a/SKILL.md", text)]))).join("; ")
    };
    assert_eq!(said("Call `add_vat` from `commands/`."), "");
    assert_eq!(said("Call `add_vat` with a `TaxRate`."), "add_vat was removed; TaxRate was removed");
    assert_eq!(said("Call `add_vat` from `src/tip.py`."), "add_vat was removed");
}

#[test]
fn what_only_shared_its_name_with_something_that_is_gone() {
    let before = [
        ("Makefile", "build-docs:\n\tmkdocs\ntill-sync:\n\tsync\n"),
        (".cache/deps/a.js", "export class HttpClient {}"),
        ("plans/a/tasks.md", "a"),
    ];
    let added = [("ci.yml", "build-docs:\n  script: mkdocs"), (".gitignore", ".cache")];
    let sample = Sample::changing(&before, &[&before.map(|(path, _)| (path, ""))[..], &added].concat());
    let cases = [
        ("The job `build-docs` runs last.", ""),
        ("Inject `HttpClient`.", ""),
        ("Each goes in `plans/<id>/`.", ""),
        ("`plans/` holds them.", "plans/ was removed"),
    ];
    check(&sample, DATES[1], &cases);
    check(&sample, DATES[1], &[("`till-sync` calls us.", "till-sync was removed")]);
    check(&sample, DATES[1], &[("`till-sync` calls us.", ""), ("`till-sync` has its own repository.", "")]);
}

#[test]
fn what_is_made_again_or_only_shown() {
    let before = [("bills/a.yml", "a"), ("web/package.json", "{}"), ("till.py", "a")];
    let sample = Sample::changing(&before, &[("bills/a.yml", ""), ("web/package.json", "")]);
    let cases = [
        ("- `bills/` holds them", "bills/ was removed"),
        ("- `bills/` is generated", ""),
        ("Notes on removing `bills/`.", ""),
    ];
    check(&sample, DATES[1], &cases);
    check(&sample, "2026-04-01", &[("Each is `bills/<id>.yml`.", ""), ("It writes them to `bills/`.", "")]);
    let skill = [(".claude/skills/a/SKILL.md", "```js⏎// web/package.json⏎```")];
    assert_eq!(changes(&sample.checked(loaded(&sample, DATES[1], &skill))), [""; 0]);
}

#[test]
fn a_name_that_lives_on_in_another_form() {
    let field = "#[serde(rename_all = \"camelCase\")]\nstruct Sale { till_key: u8 }";
    let sample = Sample::changing(
        &[
            ("a.ts", "export function tillKey() {}\nexport class Branch {}"),
            ("till.ini", "a = 1"),
            ("c.py", "cli.add_argument('--keys')"),
        ],
        &[
            ("a.ts", "open('till.ini')"),
            ("till.ini", ""),
            ("b.rs", field),
            ("c.py", ""),
            ("c.go", "package c\ntype O struct { K bool `long:\"keys\"` }"),
            ("ops/start-till.sh.j2", "a"),
        ],
    );
    let cases = [
        ("`Branch` opens.", "Branch was removed"),
        ("Send `tillKey`, as `till.ini` says.", ""),
        ("Sales are in `sales/<Branch>/`.", ""),
        ("It moved out of `Branch`. Never create `Branch`.", ""),
        ("Run `ops/start-till.sh`, `--keys` and `ops/0XXX_fix.sql`.", ""),
    ];
    check(&sample, DATES[1], &cases);
}

#[test]
fn prose_in_another_language_claims_nothing() {
    let cases = [("不要再调用旧的 `add_vat` 函数。", "")];
    check(&renaming(), "2026-04-01", &cases);
}

#[test]
fn what_belongs_to_another_program_or_library() {
    let before =
        [("till.py", "cli.add_argument('--json')"), ("vendor/example.org/ansi/a.go", "package ansi")];
    let after = [("till.py", "cli = 1"), ("vendor/example.org/ansi/a.go", ""), ("ledger/a.md", "a")];
    let cases = [
        ("`till list --json`", "--json was removed"),
        ("`uv run till --json`", "--json was removed"),
        ("`ledger list --json`, and `example.org/ansi`", ""),
        ("```sh⏎ledger list \\⏎  --json⏎```", ""),
        ("Count them (ledger list --json).", ""),
    ];
    check(&Sample::changing(&before, &after), DATES[1], &cases);
}

#[test]
fn a_script_with_no_extension_that_never_existed() {
    let sample = Sample::changing(&[("bin/setup", "#!/bin/sh"), ("docs/a.md", "a")], &[]);
    let cases = [
        ("Run `bin/serve`.", "bin/serve does not exist"),
        ("```sh⏎bin/setup⏎bin/release --now⏎```", "bin/release does not exist"),
        ("Push to `docs/update`, and call `tools/list`.", ""),
    ];
    check(&sample, DATES[1], &cases);
}

#[test]
fn a_name_that_never_existed_needs_something_to_tie_it_to_the_repository() {
    let code = "from web import HttpClient, JsonBody\nclass CashDrawer: pass\nclass CardReader: pass\n\
        class VatTable: pass\ndef tax_rate(): pass\n# TipJar is to come\n";
    let files =
        [("till.py", code), ("tests/test_till.py", "def test_rounds(): pass"), ("a.yml", "CoinSlot: 1")];
    let sample = Sample::changing(&files, &[]);
    let cases = [
        ("- `CashDrawer` opens⏎- `CardReader` reads⏎- `TipJar` writes a receipt", "TipJar does not exist"),
        ("Empty the `TipJar` daily.", "TipJar does not exist"),
    ];
    check(&sample, DATES[1], &cases);
    let cases = [
        ("`round_total()` in `till.py` rounds.", "round_total does not exist"),
        ("Call `CashDrawer.count_coins()`.", "count_coins does not exist"),
        ("Rates are in `VATTable`.", "VATTable does not exist, but VatTable does"),
        ("```sh⏎pytest tests/test_till.py::test_refunds⏎```", "test_refunds does not exist"),
        ("Prefer `LazyStack`, and `HttpClient.send_all()`.", ""),
        ("`CoinSlot` and `TILL_TAX_RATE` are read by `till.py`.", ""),
        ("`round_tips()` is not in `till.py` yet.", ""),
        ("Add `round_tips()` to `till.py`, or `my_function`.", ""),
    ];
    check(&sample, DATES[1], &cases);
    let wire = Sample::changing(&[("a.py", "ask('wind_speed', 'wind_gust')")], &[]);
    check(&wire, DATES[1], &[("The service has `wind_speed`, `wind_gust`, `wind_chill`.", "")]);
    check(&sample, DATES[1], &[("- `HttpClient`⏎- `JsonBody`⏎- `FormBody`", "")]);
}

#[test]
fn images_actions_and_platforms() {
    let files = |db, action, ios| {
        [
            ("compose.yml", format!("services:\n  db:\n    image: postgres:{db}-alpine")),
            (
                ".github/workflows/a.yml",
                format!("jobs:\n  a:\n    steps:\n      - uses: actions/cache@v{action}"),
            ),
            ("Package.swift", format!("let package = Package(platforms: [.iOS(.v{ios})])")),
            ("package.json", package("20", r#""postgres": "^3.4""#, "")),
        ]
    };
    let sample = Sample::new();
    for (date, files) in [(DATES[0], files(15, 3, 16)), (DATES[2], files(17, 4, 18))] {
        sample.commit(date, &files.each_ref().map(|(path, text)| (*path, text.as_str())));
    }
    let cases = [
        ("It runs on `postgres:15-alpine`.", "postgres 15 is 17 in compose.yml"),
        ("Built with PostgreSQL 14.", "PostgreSQL 14 is 17 in compose.yml"),
        ("CI uses `actions/cache@v3`.", "actions/cache 3 is 4 in .github/workflows/a.yml"),
        ("A till app for iOS 16+.", "iOS 16 is 18 in Package.swift"),
        ("Connect to `postgres:5432` with postgres 3.4. Charts are iOS 16+.", ""),
    ];
    check(&sample, DATES[1], &cases);
}

#[test]
fn a_tool_whose_rival_is_used() {
    let manifest = package("20", r#""@biomejs/biome": "^2", "vitest": "^3""#, "");
    let sample = Sample::changing(&[("package.json", &manifest), (".prettierrc", "{}")], &[]);
    let cases = [
        ("Code is checked with ESLint.", "ESLint does not exist"),
        ("Format with Prettier, and test with Vitest or Cypress.", ""),
        ("Do not use Jest.", ""),
    ];
    check(&sample, DATES[1], &cases);
}

#[test]
fn a_name_that_died_before_the_line_was_written() {
    let cases = [
        ("Call `add_vat` last.", "add_vat does not exist, but with_tax does"),
        ("Never call `add_vat`.", ""),
        ("The firm's private repo has `add_vat`.", ""),
    ];
    check(&renaming(), "2026-04-01", &cases);
}

#[test]
fn a_rule_whose_paths_match_nothing() {
    let sample =
        Sample::changing(&[("web/a.ts", "a"), ("b.py", "b")], &[("web/a.ts", ""), ("site/a.ts", "a")]);
    let said = |globs: &[&str]| {
        let mut world = loaded(&sample, DATES[1], &[(".claude/rules/a.md", "Be brief."); 2]);
        world
            .notes
            .iter_mut()
            .for_each(|note| note.scope.globs = globs.iter().map(|&glob| glob.into()).collect());
        changes(&sample.checked(world)).join("; ")
    };
    assert_eq!(said(&["web/**/*.ts", "*.py"]), "web/**/*.ts is now site/**/*.ts");
    assert_eq!(said(&["api/**"]), "api/** matches no file");
    assert_eq!(said(&["**/*.{ts,tsx}", "**/*.jsx"]), "");
}

#[test]
fn a_manifest_that_cannot_be_parsed_is_one_problem_and_proves_nothing() {
    let sample = upgraded();
    sample.commit("2026-03-02", &[("package.json", "{\"scripts\": "), ("tests/package.json", "{")]);
    let notes =
        [("AGENTS.md", "Use Node 20.9 and Zustand."), ("AGENTS.md", "`npm run e2e`, `npm run deploy`")];
    let world = sample.checked(loaded(&sample, DATES[1], &notes));
    let problems = &world.code.problems;
    assert!(matches!(&problems[..], [one] if one.source.ends_with("till/package.json")), "{problems:?}");
    assert_eq!(changes(&world), [""; 0]);
}
