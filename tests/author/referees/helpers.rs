//! Referees that use the helper for Python or for Java. Each test holds both to the same results.

use serde_json::json;

use super::Desk;
use crate::common::{self, ids, named};

const PYTHON_HELPER: &str = include_str!("../../../src/judge/protocol/helpers/labcheck_referee.py");
const JAVA_HELPER: &str = include_str!("../../../src/judge/protocol/helpers/LabcheckReferee.java");

fn python(judging: &str) -> String {
    let judging: String = judging.lines().map(|line| format!("    {line}\n")).collect();
    format!("from labcheck_referee import serve, setting\ndef judge(run):\n{judging}serve(judge)\n")
}

fn java(judging: &str) -> String {
    format!(
        "import java.util.*;
        class Referee extends LabcheckReferee {{
            protected void judge(Run run) {{ {judging} }}
            public static void main(String[] args) throws Exception {{ new Referee().serve(); }}
        }}"
    )
}

fn labs(spec: &str, python: &str, java: &str) -> [Desk; 2] {
    [("referee.py", python), ("Referee.java", java)].map(|(name, referee)| {
        let spec = format!("referee.program = '{name}'\n{spec}");
        Desk::with(&[("lab/lab.toml", &spec), (&format!("lab/{name}"), referee)])
    })
}

#[test]
fn a_referee_sees_the_run_and_no_text_can_confuse_the_protocol() {
    let spec = "runs = 2\nreferee.settings.words = ['a b', 2]\ngenerate.input = ['ç']\n[[check]]\nid = 'a'";
    let python = python(
        r#"print("done")
seen = [run.script[0], run.language(), setting("words"), setting("none"), run.read_line()]
seen += [run.read_line(), run.read(), run.ended()]
run.send(" x \n5")
seen += [f"{line.number}={line.text}" for line in run.finish()]
seen += [run.ended(), run.cut_off(), 0 <= run.seed < 2**48]
run.fault("a", "Seen", "|".join(map(str, seen)).lower().replace("none", "null") + "\ndone")"#,
    );
    let java = java(
        r#"System.out.println("done");
        List<Object> seen = new ArrayList<>(Arrays.asList(run.script().get(0), run.language(),
            setting("words"), setting("none"), run.readLine(), run.readLine(), run.read(), run.ended()));
        run.send(" x \n5");
        run.finish().forEach(line -> seen.add(line.number() + "=" + line.text()));
        seen.addAll(List.of(run.ended(), run.cutOff(), run.seed() >> 48 == 0));
        String all = String.join("|", seen.stream().map(String::valueOf).toList());
        run.fault(new Fault("a", "Seen", all + "\ndone"));"#,
    );
    for desk in labs(spec, &python, &java) {
        let program = "print('one\\rğ')\nprint(repr(input('name: ')), input())";
        assert_eq!(
            named(&desk.fails("a.py", program, &["a"]), "a")["message"],
            "ç|python|a b 2||one␍ğ|null|name: |false|1=one␍ğ|2=name:|4=' x ' 5|true|false|true done."
        );
    }
}

#[test]
fn a_fault_has_its_details_and_a_situation_moves_it() {
    let spec = "runs = 2\ncheck = [{ id = 'a' }, { id = 'b', kind = 'edge', situation = 'rare' }, \
                { id = 'c' }, { id = 'd' }]";
    let python = python(
        r#"for check in "acd":
    run.passed(check)
run.fault("c", "Either", or_charge="d", at_line=run.finish()[1].number)
run.situation("rare")
run.fault("a", "Broken", in_source=("a.py", 1), with_input="x\ny", with_cards={"Hand": ["K", "TS"]})"#,
    );
    let java = java(
        r#"List.of("a", "c", "d").forEach(run::pass);
        run.fault(new Fault("c", "Either").orCharge("d").atLine(run.finish().get(1).number()));
        run.situation("rare");
        run.fault(new Fault("a", "Broken").inSource("a.py", 1).withInput("x\ny")
            .withCards("Hand", List.of("K", "TS")));"#,
    );
    for desk in labs(spec, &python, &java) {
        let result = desk.fails("a.py", "print(1, 2, sep='\\n')", &["b", "d"]);
        assert_eq!(named(&result, "d")["message"], "Line 2 of the run: Either.");
        let check = named(&result, "b");
        assert_eq!((&check["message"], &check["input"]), (&json!("Broken."), &json!("x\ny")));
        assert_eq!(check["evidence"][0]["text"], "print(1, 2, sep='\\n')");
        assert_eq!(check["evidence"][1]["hands"][0]["cards"], json!(["K", "TS"]));
    }
}

#[test]
fn a_referee_can_advise_on_an_ending_explain_it_or_give_up() {
    let python = python(
        r#"run.finish()
run.advise_on_ending("Look at the divisor")
if run.hit_limit():
    run.explain_ending()
run.passed("a") if run.cut_off() else run.unreadable()"#,
    );
    let java = java(
        r#"run.finish();
        run.adviseOnEnding("Look at the divisor");
        if (run.hitLimit()) run.explainEnding();
        if (run.cutOff()) run.pass("a"); else run.unreadable();"#,
    );
    for desk in labs("runs = 2\nlimits.output_kb = 1\n[[check]]\nid = 'a'", &python, &java) {
        let crashed = desk.fails("a.py", "1 / 0", &["a"]);
        let message = named(&crashed, "a")["message"].as_str().unwrap();
        assert!(message.ends_with(". Look at the divisor."), "{message}");
        assert!(ids(&desk.check("a.py", "while True: print(1)"), "passed").contains(&"a"));
        let unread = desk.check("a.py", "print(1)");
        assert!(unread.to_string().contains("could not be followed"), "{unread:#}");
        assert!(!ids(&unread, "passed").contains(&"a"), "{unread:#}");
    }
}

#[test]
fn a_referee_makes_scripts_and_counts_chances() {
    let spec = "runs = 150\nreferee.steer = false\nreferee.settings.most = 6\ngenerate.input = ['6']\n\
        [[check]]\nid = 'fair'\nkind = 'chance'\nevents.one = 'a one came'\n\
        [[check]]\nid = 'varied'\nkind = 'chance'\ndistinct = 5";
    let python = r#"from labcheck_referee import serve, setting
def script(index, dice):
    return [dice.randint(2, int(setting("most")))] if index % 2 else None
def judge(run):
    sides = int(run.script[0])
    run.send(sides)
    run.chance("one", run.read_line() == "1", 1 / sides)
    run.sample("varied", sides)
serve(judge, script)"#;
    let java = java(
        r#"int sides = Integer.parseInt(run.script().get(0));
        run.send(sides);
        run.chance("one", "1".equals(run.readLine()), 1.0 / sides);
        run.sample("varied", "" + sides);
    }
    protected List<String> script(int index, Random dice) {
        int sides = 2 + dice.nextInt(Integer.parseInt(setting("most")) - 1);
        return index % 2 == 1 ? List.of("" + sides) : null;"#,
    );
    for desk in labs(spec, python, &java) {
        let roll = |from| format!("import random\nprint(random.randint({from}, int(input())))");
        assert_eq!(ids(&desk.check("a.py", &roll(1)), "passed"), ["build", "fair", "varied"]);
        desk.fails("a.py", &roll(2), &["fair"]);
    }
}

#[test]
fn a_referees_crash_gives_no_mark_and_shows_its_notes() {
    let python = python("print('my note')\n1 / 0");
    let java = java(r#"System.out.println("my note"); run.script().get(9);"#);
    for desk in labs("[[check]]\nid = 'a'", &python, &java) {
        desk.write("a.py", "print(1)");
        assert!(!desk.expect("check lab a.py", 2, &["it crashed", "my note"]).contains("points"));
    }
}

#[test]
fn a_labs_own_helper_wins_also_in_a_lab_that_extends_it_and_in_a_starter() {
    let java = format!("package course.lab;\n{}", java("run.pass(\"a\");"));
    let spec = "runs = 2\nlanguages = ['python']\n[[check]]\nid = 'a'";
    let helpers = [("labcheck_referee.py", PYTHON_HELPER), ("LabcheckReferee.java", JAVA_HELPER)];
    for (desk, (name, text)) in labs(spec, &python("run.passed('a')"), &java).iter().zip(helpers) {
        desk.write("a.py", "print(1)");
        desk.expect("check lab a.py", 0, &["1 of 1 points"]);

        let own = text.replace("\"pass {check}", "\"fault {check} Own helper");
        let own = own.replace("\"pass \" + check", "\"fault \" + check + \" Own helper\"");
        desk.write(&format!("lab/{name}"), &own);
        desk.write("child/lab.toml", "extends = '../lab'");
        let mut starter = common::labcheck();
        starter.arg("starter").args([desk.path("lab"), desk.path("start")]);
        starter.args(["--language", "python", "--labcheck-source", "."]).assert().success();
        for lab in ["lab", "child", "start/.labcheck"] {
            desk.expect(&format!("check {lab} a.py"), 1, &["Own helper"]);
        }
    }
}

#[test]
fn a_referee_in_a_folder_gets_the_helper_unless_it_has_one() {
    let desk = Desk::with(&[
        ("lab/lab.toml", "runs = 2\nreferee.program = 'referee'\n[[check]]\nid = 'a'"),
        ("lab/referee/main.py", "import rules"),
        ("lab/referee/rules.py", &python("run.passed('a')")),
        ("a.py", "print(1)"),
    ]);
    desk.expect("check lab a.py", 0, &["1 of 1 points"]);
    desk.write("lab/referee/labcheck_referee.py", "raise SystemExit('the own helper')");
    desk.expect("check lab a.py", 2, &["the own helper"]);
}
