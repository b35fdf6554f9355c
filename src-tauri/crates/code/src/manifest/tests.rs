use super::*;

/// `expected` is subjects, each with its numbers after `=`.
#[track_caller]
fn check(path: &str, text: &str, expected: &str) {
    assert!(is_manifest(path), "{path}");
    let manifest = Manifest::of(path, text);
    assert_eq!(manifest.fault, None);
    let describe = |(subject, pins): (&String, &Vec<Pin>)| {
        let numbers: Vec<String> = pins.iter().flat_map(|pin| &pin.numbers).map(Number::to_string).collect();
        format!("{subject}={}", numbers.join(","))
    };
    let mut found: Vec<String> = manifest.pins.iter().map(describe).collect();
    found.sort();
    assert_eq!(found.join(" "), expected, "{path}");
}

#[test]
fn npm() {
    let text = "\u{feff}{\"engines\": {\"node\": \"^18.1 || >=20\"}, \"packageManager\": \"pnpm@9.1.0+sha512.1\",
        \"dependencies\": {\"@types/node\": \"^22\", \"@angular/core\": \"~17.2.0\", \"till\": \"workspace:*\"}}";
    check(
        "web/package.json",
        text,
        "angular=17.2.0 angularcore=17.2.0 node=18.1,20 pnpm=9.1.0 till= typesnode=22",
    );
    check("package-lock.json", r#"{"packages": {"node_modules/zod": {"version": "3.2.1"}}}"#, "zod=3.2.1");
    check(
        "pnpm-lock.yaml",
        "importers:\n  .:\n    dependencies:\n      zod:\n        version: 3.2.1(a@1)\n",
        "zod=3.2.1",
    );
    check("yarn.lock", "\"zod@^3\":\n  version \"3.2.1\"\n", "zod=3.2.1");
    check(".nvmrc", "v20.9\r\n", "node=20.9");
}

#[test]
fn cargo_python_and_go() {
    let cargo = "[package]\nrust-version = '1.80'\n[dependencies]\nserde = { version = '1.2' }\n";
    check("Cargo.toml", cargo, "rust=1.80 serde=1.2");
    check("Cargo.lock", "[[package]]\nname = 'serde'\nversion = '1.2.3'\n", "serde=1.2.3");
    let python = "[project]\nrequires-python = '<4,>=3.10'\ndependencies = ['httpx[h2]>=0.27; os_name == \"nt\"', 'rich']";
    check("pyproject.toml", python, "httpx=0.27 python=3.10 rich=");
    check("requirements.txt", "# old==1\nDjango==4.2.1  # web\n-r more.txt\n", "django=4.2.1");
    let pinned =
        "rich[jupyter] == 13.7 \\\n  --hash=sha256:1\ntill @ https://example.org/till-2.zip\n./vendored\n";
    check("requirements/dev.txt", pinned, "rich=13.7 till=");
    let go = "module a\r\n\r\ngo 1.22.1\r\nrequire (\r\n\tx.org/b/chi/v5 v5.1.0\r\n\tx.org/c v1.0.0 // indirect\r\n)\r\n";
    check("go.mod", go, "chi=5.1.0 go=1.22.1 xorgbchiv5=5.1.0");
    let go =
        "require x.org/a v1.2.0 // why\nexclude (\n\tx.org/b v1.0.0\n)\nreplace x.org/a => x.org/c v1.3.0\n";
    check("go.mod", go, "a=1.2.0,1.3.0 xorga=1.2.0,1.3.0");
}

#[test]
fn swift_java_php_and_ruby() {
    let swift = r#"// swift-tools-version: 5.9
        let package = Package(
            platforms: [.iOS(.v17), .macOS(.v10_15)], /* .tvOS(.v13) */
            dependencies: [
                .package(
                    url: "https://example.org/a/Nuke.git",
                    .upToNextMajor(from: "12.1.0")
                ),
                .package(url: "https://example.org/a/Tip", revision: "3f9c2a1"),
            ]
        )"#;
    check("Package.swift", swift, "ios=17 macos=10.15 nuke=12.1.0 swift=5.9 tip=");
    check(
        "Package.resolved",
        r#"{"pins": [{"identity": "nuke", "state": {"version": "12.4.0"}}]}"#,
        "nuke=12.4.0",
    );
    check("App/Project.swift", "let app = Target(deploymentTargets: .iOS(\"18.0\"))", "ios=18.0");
    let pom = "<project><properties><java.version>1.8</java.version></properties><dependencies><dependency>\
        <artifactId>guava</artifactId><version>33.1</version></dependency></dependencies></project>";
    check("pom.xml", pom, "guava=33.1 java=8");
    check(
        "app/build.gradle.kts",
        "jvmToolchain(21)\nminSdk = 26\nval io = \"3.9.0\"\napi(\"com.a:okio:${io}\")",
        "java=21 minsdk=26 okio=3.9.0",
    );
    let composer = r#"{"require": {"php": ">=8.2", "laravel/framework": "^11.0", "a/laravel": "^1"}}"#;
    check("composer.json", composer, "alaravel=1 laravel=11.0 laravelframework=11.0 php=8.2");
    check("Gemfile", "ruby '3.3.0'\ngem 'rails', '~> 7.1'\ngem 'puma'\n", "puma= rails=7.1 ruby=3.3.0");
}

#[test]
fn tool_pins_and_workflows() {
    check(
        ".mise.toml",
        "[tools]\njava = 'temurin-21'\nuv = 'latest'\nnode = ['20', '22']",
        "java=21 node=20,22 uv=",
    );
    check(".tool-versions", "nodejs 20.9.0\n", "node=20.9.0");
    let workflow = "jobs:\n  test:\n    strategy:\n      matrix:\n        python-version: [3.9, 3.10]\n    \
        steps:\n      - with:\n          python-version: ${{ matrix.python-version }}\n          depth: 1\n";
    check(".github/workflows/ci.yml", workflow, "python=3.9,3.10");
    let actions =
        "jobs:\n  a:\n    steps:\n      - uses: actions/cache@v4\n      - uses: actions/stale@11bd7190\n";
    check(".github/workflows/ci.yml", actions, "actionscache=4 actionsstale=");
    let services =
        "services:\n  db:\n    image: localhost:5000/postgres:17-alpine\n  web:\n    image: nginx:latest\n";
    check("docker-compose.dev.yml", services, "nginx= postgres=17");
    let project =
        "<Project><PropertyGroup><TargetFrameworks>net48;net8.0</TargetFrameworks></PropertyGroup></Project>";
    check("Till/Till.csproj", project, "net=8.0");
}

#[test]
fn tasks() {
    let names = |path, text| {
        let manifest = Manifest::of(path, text);
        let names: Vec<&str> = manifest.tasks.iter().map(|task| task.name.as_str()).collect();
        (names.join(" "), !manifest.open.is_empty())
    };
    assert_eq!(
        names("Makefile", "A := b\nU = http://x\nlint fmt: a\n\techo no: 1\n"),
        ("lint fmt".to_owned(), false)
    );
    assert_eq!(names("Makefile", "test-%:\n"), ("test-%".to_owned(), true));
    assert_eq!(names("justfile", "alias t := test\n@test f='a':\n  no: 1\n"), ("t test".to_owned(), false));
    assert_eq!(names("Taskfile.yml", "tasks:\n  lint:\n    aliases: [l]\n"), ("lint l".to_owned(), false));
    assert_eq!(
        names("pyproject.toml", "[project.scripts]\ntill = 'till:main'\n"),
        ("till".to_owned(), false)
    );
    let rakefile =
        "namespace :till do\n  task close: :count do\n  end\nend\ntask :count\ntask :test\ntask name\n";
    assert_eq!(names("Rakefile", rakefile), ("till:close count".to_owned(), true));
}

#[test]
fn what_cannot_be_parsed_says_why() {
    let deep = "[".repeat(200);
    for (path, text) in [
        ("package.json", "{\n,"),
        ("Cargo.toml", "\n[a"),
        ("pom.xml", "<a>"),
        ("Taskfile.yml", &deep),
        ("go.mod", "require (\n"),
        ("requirements.txt", "two words"),
    ] {
        assert!(Manifest::of(path, text).fault.is_some_and(|fault| !fault.contains('\n')), "{path}");
    }
}
