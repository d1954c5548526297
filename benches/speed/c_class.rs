//! A class of small C programs, against the shell loop that an instructor would write.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::measure::{compare, labcheck, output, seconds};

const STUDENTS: u32 = 100;
const PROGRAM: &str = r#"#include <stdio.h>
int main(void) {
    int count, numbers[20], most;
    scanf("%d", &count);
    for (int i = 0; i < count; i++) scanf("%d", &numbers[i]);
    most = numbers[0];
    for (int i = 1; i < count; i++) if (numbers[i] > most) most = numbers[i];
    printf("%d\n", most);
    return 0;
}
"#;
const CASES: [(&str, &str); 3] =
    [("1\n5\n", "5\n"), ("3\n4 9 2\n", "9\n"), ("4\n-3 -1 -7 -2\n", "-1\n")];
const LOOP: &str = r#"for work in class/*.c; do
    cc -o program "$work" -lm || exit
    for case in lab/cases/*.in; do ./program <"$case" | diff - "${case%.in}.out" || exit; done
done"#;

pub fn against_a_shell_loop(folder: &Path) {
    let write = |path: String, text: &str| fs::write(folder.join(path), text).unwrap();
    ["class", "lab/cases"].iter().for_each(|it| fs::create_dir_all(folder.join(it)).unwrap());
    for student in 0..STUDENTS {
        write(format!("class/student{student}.c"), &format!("{PROGRAM}int student{student};\n"));
    }
    for (case, (input, answer)) in CASES.iter().enumerate() {
        write(format!("lab/cases/{case}.in"), input);
        write(format!("lab/cases/{case}.out"), answer);
    }
    for (diagnoses_memory, words) in [(false, "off"), (true, "on")] {
        write("lab/lab.toml".into(), &format!("[program]\ndiagnose_memory = {diagnoses_memory}\n"));
        let ours = || {
            let out = tempfile::tempdir().unwrap();
            let mut grade = labcheck(&["grade", "./lab", "class", "--jobs", "1", "--out"]);
            seconds(1, grade.arg(out.path()).current_dir(folder))
        };
        output(labcheck(&["check", "./lab", "class/student0.c"]).current_dir(folder));
        // Cargo's search path for libraries would slow each of the loop's programs.
        let mut shell = Command::new("sh");
        shell.args(["-c", LOOP]).current_dir(folder).env_remove("LD_LIBRARY_PATH");
        let name =
            format!("{STUDENTS} C programs with the memory pass {words}, against a shell loop");
        compare(&name, ours, || seconds(1, &mut shell));
    }
}
