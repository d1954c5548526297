//! `[language.NAME]`: a language that labcheck does not know.

use super::{assert_full_marks, assert_says, doubling, mark_each};
use crate::common::{ids, named};

const SHELL: &str = "limits.cpu_seconds = 0.3\n[language.shell]\nextensions = ['sh']\nrun = ['sh', '{main}']\npackages = ['dash']";
const RIGHT: &str = "read n\necho $((2 * n))\n";

#[test]
fn its_programs_are_marked_confined_and_limited() {
    let desk = doubling(SHELL);
    let copies = format!("cat {}", desk.path("lab/cases/a.ans").display());
    let results =
        mark_each(&desk, "-my lab.sh", [RIGHT.into(), copies, "while :; do :; done".into()]);
    assert_full_marks(&results[0]);
    assert_eq!(results[0]["exercises"][0]["language"], "shell");
    assert_eq!(ids(&results[1], "failed"), ["a"]);
    assert_says(named(&results[2], "a"), &["failed", "CPU"]);
    assert_full_marks(&desk.check("main.py", "print(2 * int(input()))"));
}

#[test]
fn its_build_makes_the_program_and_its_mistakes_are_shown() {
    let desk = doubling(
        "[language.preprocessed]\nextensions = ['i']\nbuild = ['cc', '-o', '{stem}', '{files}']\nrun = ['./{stem}']",
    );
    let right = "int puts(const char *); int main(void) { puts(\"42\"); }";
    let results = mark_each(&desk, "twice.i", [right.into(), right.replace("\");", "\")")]);
    assert_full_marks(&results[0]);
    assert_says(named(&results[1], "build"), &["failed", "twice.i:1"]);
}

#[test]
fn a_missing_interpreter_is_no_mark() {
    let desk = doubling(&SHELL.replace("run = ['sh'", "run = ['no-such-shell'"));
    desk.write("main.sh", RIGHT);
    desk.expect("check lab main.sh", 2, &["no-such-shell", "sudo apt install dash"]);
}

#[test]
fn an_interpreter_that_cannot_read_its_settings_is_no_mark() {
    let run =
        "run = ['sh', '-c', 'cat /etc/passwd >/dev/null || echo no settings; . ./$0', '{main}']";
    let spec = SHELL.replace("run = ['sh', '{main}']", run);
    let desk = doubling(&spec);
    desk.write("main.sh", RIGHT);
    desk.expect("check lab main.sh", 2, &["no settings", "`readable`"]);
    desk.write("lab/lab.toml", &format!("{spec}\nreadable = ['/etc/passwd']"));
    desk.expect("check lab main.sh", 0, &[]);
    desk.expect("new other --reference main.sh", 2, &["[language.NAME]"]);
}

#[test]
fn a_starter_and_gradescope_install_its_packages() {
    let desk = doubling(SHELL);
    let source = env!("CARGO_MANIFEST_DIR");
    desk.expect(&format!("starter lab own --language shell --labcheck-source {source}"), 0, &[]);
    assert!(desk.read("own/.github/workflows/labcheck.yml").contains("recommends dash"));
    desk.write("own/main.sh", RIGHT);
    desk.expect("check own/.labcheck own", 0, &[]);

    let pack = "gradescope lab --binary /bin/true";
    desk.expect(&format!("{pack} --language shel"), 2, &["no language `shel`", "shell"]);
    desk.expect(&format!("{pack} --language shell"), 0, &[]);
    let zip = std::fs::read(desk.path("autograder.zip")).unwrap();
    assert!(String::from_utf8_lossy(&zip).contains("recommends dash\n"));
}

#[test]
fn mistakes_in_its_table_are_named() {
    let spec = "languages = ['rubby']\n[language.ruby]\nextensions = ['py']\nrun = ['ruby', '{mian}']\npackages = ['a; b']";
    doubling(spec).expect("bless lab", 2, &["`rubby`", "Python already", "`{mian}`", "`a; b`"]);
}

#[test]
#[ignore = "needs Node.js"]
fn javascript_reads_its_lines_and_finds_its_other_files() {
    let desk = doubling("[language.javascript]\nextensions = ['js']\nrun = ['node', '{main}']");
    let main = "require('readline').createInterface({ input: process.stdin })\n\
        .on('line', line => console.log(require('./twice')(line)));";
    desk.write("work/twice.js", "module.exports = n => 2 * n;");
    desk.write("work/app.js", main);
    desk.write("lab/cases/long.in", &"1\n".repeat(200));
    desk.write("lab/cases/long.ans", &"2\n".repeat(200));
    desk.expect("check lab work", 0, &[]);
    desk.write("work/twice.js", "module.exports = (n;");
    desk.expect("check lab work", 1, &["SyntaxError"]);
}
