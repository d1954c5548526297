use std::fs;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::result::Points;

fn set(id: &str, points: u64, replaces: &[&str]) -> Decision {
    let edit = Edit {
        student: Some("ada".into()),
        replaces: replaces.iter().map(|id| id.to_string()).collect(),
        ..Edit::of_class(Subject::Override, Some(Value::Points(Points::whole(points))))
    };
    Decision { at: Timestamp::UNIX_EPOCH, ..Decision::new(id.into(), "lab", "ana", vec![edit]) }
}

fn current(decisions: &Decisions) -> String {
    let current = decisions.current(Some("ada"), &Subject::Override);
    current.iter().map(|it| it.decision.id.as_str()).collect()
}

fn new_log() -> (tempfile::TempDir, std::path::PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(Decisions::FILE);
    (folder, path)
}

proptest! {
    #![proptest_config(Config {
        cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default()
    })]

    #[test]
    fn logs_give_the_same_conflict_in_any_order_and_however_often_they_are_joined(
        order in Just(vec![0usize, 1, 2, 3, 1, 3]).prop_shuffle()
    ) {
        let all = [set("a", 3, &[]), set("b", 4, &["a"]), set("c", 5, &["a"]), set("d", 6, &["c"])];
        let (_folder, path) = new_log();
        let joined = order.iter().map(|at| all[*at].clone()).collect();
        Decisions::read(&path).unwrap().save(joined).unwrap();
        prop_assert_eq!(current(&Decisions::read(&path).unwrap()), "bd");
    }
}

#[test]
fn a_write_that_is_cut_off_at_any_byte_loses_nothing_that_was_saved() {
    let (_folder, path) = new_log();
    Decisions::read(&path).unwrap().save(vec![set("a", 3, &[]), set("b", 4, &[])]).unwrap();
    let whole = fs::read(&path).unwrap();
    let first = whole.iter().position(|byte| *byte == b'\n').unwrap();
    for length in (first..whole.len()).step_by(7).chain([first + 1, whole.len() - 1]) {
        fs::write(&path, &whole[..length]).unwrap();
        let mut open = Decisions::read(&path).unwrap();
        open.save(vec![set("c", 5, &[])]).unwrap();
        assert!(open.catch_up().unwrap());
        let expected = if length == whole.len() - 1 { "abc" } else { "ac" };
        assert_eq!([current(&open), current(&Decisions::read(&path).unwrap())], [expected; 2]);
    }
}

#[test]
fn a_damaged_line_or_a_newer_format_is_an_error_and_another_file_is_noticed() {
    let (_folder, path) = new_log();
    let mut open = Decisions::read(&path).unwrap();
    open.save(vec![set("a", 3, &[])]).unwrap();
    open.catch_up().unwrap();
    let line = fs::read_to_string(&path).unwrap();
    for (text, why) in [
        (format!("{line}{{\"form\n{line}"), "line 2 of"),
        (line.replace("\"format\":1", "\"format\":2"), "newer labcheck"),
    ] {
        fs::write(&path, text).unwrap();
        assert!(Decisions::read(&path).err().unwrap().to_string().contains(why));
    }
    fs::write(&path, line.replace("\"a\"", "\"z\"").repeat(2)).unwrap();
    assert!(!open.catch_up().unwrap());
}

#[test]
fn a_remarks_points_are_a_loss_unless_they_have_a_plus() {
    let read = |typed: &str| typed.parse::<Offset>().map(|it| it.to_string()).unwrap_or_default();
    let typed = ["2", "-2", "−0,5", " +1.25", "", "--2", "1.234", "two"];
    assert_eq!(typed.map(read), ["−2", "−2", "−0.5", "+1.25", "0", "", "", ""]);
}
