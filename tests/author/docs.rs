//! The manual's steps are run as they are written.

use std::fs;

use super::Desk;

fn page(name: &str) -> String {
    let path = format!("{}/docs/{name}", env!("CARGO_MANIFEST_DIR"));
    fs::read_to_string(path).unwrap().replace("\r\n", "\n")
}

/// Each fenced block's language and text, after the prose that leads to it.
fn blocks(page: &str) -> Vec<(&str, &str, &str)> {
    let parts: Vec<&str> = page.split("```").collect();
    let blocks = parts.chunks_exact(2).map(|pair| (pair[0], pair[1].split_once('\n').unwrap()));
    blocks.map(|(prose, (language, text))| (prose, language, text)).collect()
}

/// Follows a page of the manual, and returns how many commands it ran. A code block is appended to
/// the file that the prose named last. A command must print the lines under it, in order.
fn run_steps_of(name: &str) -> usize {
    let (desk, mut commands, page) = (Desk::with(&[]), 0, page(name));
    // A block of `sh` shows no output, and is not a step.
    for (prose, language, text) in blocks(&page).into_iter().filter(|it| it.1 != "sh") {
        if language != "console" {
            let path = prose.rsplit('`').nth(1).unwrap();
            let before = if desk.path(path).exists() { desk.read(path) } else { String::new() };
            desk.write(path, &(before + text));
            continue;
        }
        for step in text.split("$ labcheck ").skip(1) {
            let (words, shown) = step.split_once('\n').unwrap();
            // Each mutant that survives takes all of the runs.
            let few = if words.starts_with("verify") { " --runs 20" } else { "" };
            let (status, printed) = desk.run(&format!("{words}{few}"));
            let mut lines = printed.lines();
            for line in shown.lines() {
                assert!(lines.any(|it| it == line), "{words}: no `{line}` in\n{printed}");
            }
            assert!(status < 2, "{words}\n{printed}");
            commands += 1;
        }
    }
    commands
}

#[test]
fn the_readme_opens_with_a_lab_that_works() {
    assert_eq!(run_steps_of("../README.md"), 2);
}

#[test]
fn the_tutorial_works_step_by_step() {
    assert_eq!(run_steps_of("author.md"), 9);
}

#[test]
fn the_lab_of_calls_in_the_manual_works() {
    assert_eq!(run_steps_of("calls.md"), 2);
}

#[test]
#[cfg(target_os = "linux")]
fn the_memory_fault_in_the_manual_is_reported_so() {
    assert_eq!(run_steps_of("memory.md"), 1);
}

#[test]
fn the_referee_in_the_manual_works() {
    assert_eq!(run_steps_of("referees.md"), 2);
}

#[test]
fn each_example_of_lab_toml_is_free_of_mistakes() {
    let page = page("lab-toml.md");
    let spec: String = blocks(&page).iter().map(|(_, _, text)| *text).collect();
    // The last example puts the visible cases under one check.
    let spec = spec.replacen("points = 2\n", "hidden = true\n", 1);
    let desk = Desk::with(&[
        ("lab/lab.toml", &format!("reference = 'a.py'\n{spec}")),
        ("lab/a.py", "print(1)"),
        ("lab/data/marks.csv", ""),
        ("lab/cases/one.in", ""),
    ]);
    desk.expect("check lab lab/a.py", 2, &["snapshots of lab are not up to date"]);
}

#[test]
fn the_keys_of_a_driver_a_suite_a_call_and_a_result_are_in_their_pages() {
    let schema: serde_json::Value = serde_json::from_str(&page("lab.schema.json")).unwrap();
    for (table, name) in [
        ("Driver", "drivers.md"),
        ("Suite", "suites.md"),
        ("CallSpec", "calls.md"),
        ("ResultSpec", "wording.md"),
    ] {
        for key in schema["definitions"][table]["properties"].as_object().unwrap().keys() {
            assert!(
                page(name)
                    .lines()
                    .any(|it| it.starts_with("| `") && it.contains(&format!("`{key}`"))),
                "{name} lacks `{key}`"
            );
        }
    }
}

#[test]
fn the_published_schema_is_current_and_the_manual_names_its_keys() {
    let schema = Desk::with(&[]).expect("schema", 0, &[]);
    assert!(schema == page("lab.schema.json"), "run `labcheck schema > docs/lab.schema.json`");
    let schema: serde_json::Value = serde_json::from_str(&schema).unwrap();
    let manual = page("lab-toml.md") + &page("referees.md");
    let tables = [
        "CaseSpec",
        "Check",
        "Compare",
        "Generate",
        "Limits",
        "ProgramSpec",
        "RefereeSpec",
        "Value",
    ];
    for table in tables.map(|name| &schema["definitions"][name]).into_iter().chain([&schema]) {
        for key in table["properties"].as_object().unwrap().keys() {
            let forms = [format!("`{key}`"), format!("[{key}]"), format!("[{key}.")];
            assert!(forms.iter().any(|form| manual.contains(form)), "the manual lacks `{key}`");
        }
    }
}
