use super::*;

#[track_caller]
fn check(language: Language, source: &str, expected: &str) {
    let describe = |definition: &Definition| {
        let owner = definition.owner.as_ref().map(|owner| format!("{owner}.")).unwrap_or_default();
        let listed =
            |list: &Vec<Parameter>| list.iter().map(|one| one.name.as_str()).collect::<Vec<_>>().join(",");
        let parameters = definition.parameters.as_ref().map(|list| format!("({})", listed(list)));
        format!("{owner}{}{}", definition.name, parameters.unwrap_or_default())
    };
    let outline = Outline::of(source, language);
    let defined = outline.definitions.iter().filter(|definition| definition.kind != Kind::Extension);
    assert_eq!(defined.map(describe).collect::<Vec<_>>().join(" "), expected);
    assert!(!outline.uses("ghost"), "a comment, string or test was taken for code");
}

#[test]
fn rust() {
    let source = r#"
        // fn ghost() {}
        const LIMIT: u32 = 5;
        struct Args { #[arg(short, long)] dry_run: bool, file: String }
        enum Coin { Euro }
        impl<T> Pay for Till<T> { fn pay(&mut self, mut sum: u32) { let local = env::var("TILL_PORT"); say("ghost") } }
        #[cfg(test)]
        mod tests { fn ghost() {} }"#;
    check(
        Language::Rust,
        source,
        "LIMIT Args --dry-run Args.dry_run Args.file Coin Coin.Euro Till.pay(sum) TILL_PORT",
    );
}

#[test]
fn swift() {
    let source = r#"
        /// ghost
        struct Till { @Flag var dryRun = false
            let limit: Int
            func pay(_ sum: Int, with card: Card) -> Receipt { let local = "ghost" } }
        extension Till { func close() {} }
        enum Coin { case euro, pound }"#;
    check(
        Language::Swift,
        source,
        "Till --dry-run Till.dryRun Till.limit Till.pay(,with) Till.close() Coin Coin.euro Coin.pound",
    );
}

#[test]
fn a_declaration_that_the_grammar_rejects_is_still_found() {
    let source = "@attached(peer, names: prefixed(_Audit_))\npublic macro Audited() = #externalMacro(\n    module: \"M\",\n    type: \"T\")\n";
    assert!(Outline::of(source, Language::Swift).definitions.iter().any(|found| found.name == "Audited"));
}

#[test]
fn python() {
    let source = "LIMIT = 5\nclass Till:\n    \"\"\"ghost\"\"\"\n    def pay(self, sum: int, *, tip=0):\n        local = 1  # ghost\n        \
        self.total = sum\nparser.add_argument(\n    '-n', '--dry-run')\nrun(['git', '--force'])\n";
    check(Language::Python, source, "LIMIT Till Till.pay(sum,tip) Till.total --dry-run");
}

#[test]
fn typescript() {
    let source = "/* ghost */ export interface Till { limit?: number; onPay: (sum: number) => void }
        export class Drawer { open(force: boolean, { quiet }: Options) { const local = process.env.TILL_PORT } }
        export const close = async (wait = 1) => `ghost`; enum Coin { Euro, Pound = 2 }";
    let expected = "Till Till.limit Till.onPay(sum) Drawer Drawer.open(force,) TILL_PORT close(wait) Coin Coin.Euro Coin.Pound";
    check(Language::TypeScript, source, expected);
    check(Language::Tsx, "export function Keypad(props: Props) { return <b>ghost</b> }", "Keypad(props)");
}

#[test]
fn javascript() {
    let source = "const fs = require('ghost'); function pay(sum, ...rest) { let local }
        class Till { limit = 5; close() {} } exports.refund = function (sale) {}; cli.option('-n, --dry-run')";
    check(Language::JavaScript, source, "pay(sum,rest) Till Till.limit Till.close() refund(sale) --dry-run");
}

#[test]
fn go() {
    let source = "package till\n// ghost\nconst Limit = 5\ntype Till struct { Total int }\n\
        func (t *Till) Pay(sum, tip int) { var local = flag.Bool(\"dry-run\", false, \"ghost\") }\n";
    check(Language::Go, source, "Limit Till Till.Total Till.Pay(sum,tip) --dry-run");
}

#[test]
fn c() {
    let source = "#define LIMIT 5\n/* ghost */\nstruct till { int total; };\ntypedef int cents;\nint count(void);\n\
        static char *pay(struct till *t, cents sum) { int local = 0; return \"ghost\"; }\n";
    check(Language::C, source, "LIMIT till till.total cents count() pay(t,sum)");
}

#[test]
fn java() {
    let source = "/** ghost */ class Till { static final int LIMIT = 5; Receipt pay(final int sum, Card card) { int local = 0; }
        enum Coin { EURO } }";
    check(Language::Java, source, "Till Till.LIMIT Till.pay(sum,card) Till.Coin Coin.EURO");
}

#[test]
fn other_languages_are_read_by_their_words() {
    check(
        Language::Words,
        "class Till\n  # def ghost\n  def self.add_vat(sum)\n    return round_up(sum)\n  end\nend\n",
        "Till add_vat",
    );
    check(Language::Words, "/*\n ghost\n*/\npublic static int AddVat(int sum) // ghost\n", "AddVat");
    check(Language::Words, "private const val TOP_RATE = 20\n", "TOP_RATE");
    check(
        Language::Shell,
        "add_vat() {\n  other_tool --force\n}\ncase $1 in\n  -n|--dry-run) ;;\nesac\n",
        "add_vat --dry-run",
    );
    check(
        Language::Manifest,
        "{\n \"scripts\": {\n  \"lint:all\": \"x\"\n },\n \"name\": \"till\"\n}\n",
        "lint:all",
    );
}
