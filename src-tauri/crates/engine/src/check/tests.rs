use helix_bg_fixture::{DATES, Sample};

use super::*;

const RULES: &str =
    "# Rules\n\n## Tax\n\nRates are in `src/tax.rs`.\nCall `add_vat` last, after `pay_cash`.\n";

fn sample() -> Sample {
    let sample = Sample::new();
    sample.commit(DATES[0], &[("AGENTS.md", RULES), ("src/tax.rs", "fn add_vat() {}\nfn pay_cash() {}\n")]);
    sample
}

fn report(sample: &Sample, folder: &Path) -> Report {
    run(folder, None, &Dirs::under(sample.home.path())).unwrap()
}

fn found(sample: &Sample) -> Vec<String> {
    let line =
        |found: &Finding| format!("{}:{} {:?} {}", found.path.display(), found.line, found.rule, found.name);
    report(sample, &sample.root).findings.iter().map(line).collect()
}

#[test]
fn a_staged_change_is_caught_before_it_is_committed() {
    let sample = sample();
    sample.write(&[("src/tax.rs", "fn pay_cash(sum: u32) {}\n")]);
    assert_eq!(found(&sample), [""; 0]);
    sample.git(&["add", "-A"]);
    assert_eq!(found(&sample), ["AGENTS.md:6 Removed add_vat"]);
    assert_eq!(report(&sample, &sample.root).findings[0].message, "`add_vat` was removed (staged)");
    sample.write(&[("AGENTS.md", &RULES.replace("`add_vat` last, after ", ""))]);
    assert_eq!(found(&sample), [""; 0]);
}

#[test]
fn the_checked_out_branch_counts_and_each_line_has_its_own_date() {
    let sample = sample();
    sample.git(&["checkout", "-qb", "topic"]);
    let commit = sample.commit(DATES[0], &[("src/tax.rs", "fn pay_cash() {}\n")]);
    sample.commit(DATES[2], &[("AGENTS.md", &format!("{RULES}Round down.\n"))]);
    assert_eq!(found(&sample), ["AGENTS.md:6 Removed add_vat"]);
    assert_eq!(report(&sample, &sample.root).findings[0].commit, Some(commit));
}

#[test]
fn a_broken_import_is_found_and_located_in_sarif() {
    let sample = sample();
    sample.write(&[("my app/AGENTS.md", "Be brief.\n"), ("CLAUDE.md", "@AGENTS.md\n\n@docs/style.md\n")]);
    assert_eq!(found(&sample), ["CLAUDE.md:3 BrokenImport docs/style.md"]);
    let mut report = report(&sample, &sample.root);
    report.findings[0].path = "my app/CLAUDE.md".into();
    let result = &report.sarif()["runs"][0]["results"][0];
    let location = &result["locations"][0]["physicalLocation"];
    assert_eq!(result["ruleId"], "broken-import");
    assert_eq!(location["artifactLocation"]["uri"], "my%20app/CLAUDE.md");
    assert_eq!(location["region"]["startLine"], 3);
}

#[test]
fn a_dead_link_is_one_finding_whether_or_not_the_file_ever_existed() {
    let sample = sample();
    let rules = "See [tax](docs/tax.md).\n\nSee [tips](docs/tip.md).\n";
    sample.commit(DATES[1], &[("AGENTS.md", rules), ("docs/tax.md", "Rates"), ("docs/till.md", "Till")]);
    sample.commit(DATES[2], &[("docs/tax.md", "")]);
    assert_eq!(found(&sample), ["AGENTS.md:1 Removed docs/tax.md", "AGENTS.md:3 DeadLink docs/tip.md"]);
}

#[test]
fn an_import_that_git_ignores_is_for_the_user_to_make() {
    let sample = sample();
    sample.write(&[(".gitignore", "/private/\n"), ("CLAUDE.md", "@private/style.md\n")]);
    assert_eq!(found(&sample), [""; 0]);
}

#[test]
fn a_shallow_clone_says_that_it_could_not_check() {
    let sample = sample();
    sample.commit(DATES[2], &[("src/tax.rs", "")]);
    sample.git(&["clone", "-q", "--depth=1", &format!("file://{}", sample.root.display()), "../shallow"]);
    let report = report(&sample, &sample.root.with_file_name("shallow"));
    assert!(matches!(&report.problems[..], [one] if one.message.contains("shallow")), "{report:?}");
}

#[test]
fn a_repository_with_no_commit_passes_and_a_plain_folder_is_refused() {
    let sample = Sample::new();
    sample.write(&[("AGENTS.md", RULES)]);
    assert_eq!(found(&sample), [""; 0]);
    let error = run(sample.home.path(), None, &Dirs::under(sample.home.path())).unwrap_err();
    assert!(format!("{error:#}").ends_with("it is not a git repository"));
}

#[test]
fn a_repository_switches_rules_off_in_a_file() {
    let sample = sample();
    sample.commit(DATES[1], &[("src/tax.rs", "fn pay_cash() {}\n"), ("CLAUDE.md", "@docs/style.md\n")]);
    sample.write(&[(".helix-bg.toml", "skip = ['removed']")]);
    assert_eq!(found(&sample), ["CLAUDE.md:1 BrokenImport docs/style.md"]);
    for (text, cause) in [("skip = ['gone']", "`gone` is no rule"), ("skipped = []", "unknown field")] {
        sample.write(&[(".helix-bg.toml", text)]);
        let error = run(&sample.root, None, &Dirs::under(sample.home.path())).unwrap_err();
        assert!(format!("{error:#}").contains(&format!(".helix-bg.toml: {cause}")), "{error:#}");
    }
}
