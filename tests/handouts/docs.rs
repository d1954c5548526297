//! `docs/handouts.md` and `docs/style-and-tests.md` agree with the labs.

use std::collections::BTreeSet;

use super::check_with;

/// The example in `docs/style-and-tests.md` that holds these words.
pub fn example(words: &str) -> String {
    let page = include_str!("../../docs/style-and-tests.md").replace("\r\n", "\n");
    let mut blocks = page.split("```toml\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    blocks.find(|block| block.contains(words)).unwrap().into()
}

#[test]
fn the_map_of_the_handouts_names_every_check_and_no_other() {
    let results = ["cs101-lab5", "ics211-h07"].map(|lab| check_with(&[], lab, &[]));
    let checks = results.iter().flat_map(|result| result["checks"].as_array().unwrap());
    let real: BTreeSet<&str> = checks.map(|check| check["id"].as_str().unwrap()).collect();
    let quoted = include_str!("../../docs/handouts.md").split('`').skip(1).step_by(2);
    assert_eq!(quoted.filter(|word| word.contains('/')).collect::<BTreeSet<_>>(), real);
}

#[test]
fn the_example_of_students_tests_is_part_of_the_stack_lab() {
    let lab = include_str!("../../fixtures/labs/stack/lab.toml");
    let example = example("[tests.java]");
    let missing: Vec<&str> = example.lines().filter(|line| !lab.contains(line)).collect();
    assert_eq!(missing, [""; 0]);
}
