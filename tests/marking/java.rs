//! A warm JVM gives the verdicts that a new JVM for each run gives, and so does the portable runner.

use crate::common::{check, folder, ids};

/// Prints twice the number that it reads, in its own way.
fn assert_same_everywhere(members: &str, main: &str, failed: &[&str]) {
    let spec = "[limits]\ncpu_seconds = 0.4\nwall_seconds = 2\n[cases]\na.compare.patterns = ['^4']\nb.compare.patterns = ['^6']";
    let lab = folder(&[
        ("lab.toml", &format!("name = 'twice'\n{spec}")),
        ("cases/a.in", "2"),
        ("cases/b.in", "3"),
    ]);
    let program = format!(
        "import java.io.*; import java.util.*;\npublic class A {{ {members}\n\
         static int read() {{ return new Scanner(System.in).nextInt(); }}\n\
         public static void main(String[] args) throws Exception {{ {main} }} }}"
    );
    let files = folder(&[("A.java", &program)]);
    let [warm, cold, portable] = [&[][..], &["--cold"], &["--cold", "--unconfined"]]
        .map(|options| check(lab.path(), files.path(), options));
    assert_eq!(ids(&warm, "failed"), failed, "{warm:#}");
    assert_eq!(
        (ids(&cold, "failed"), ids(&portable, "failed")),
        (failed.to_vec(), failed.to_vec())
    );
    assert_eq!(warm["checks"][1]["cause"], cold["checks"][1]["cause"]);
}

#[test]
fn static_state_and_properties_are_fresh_for_each_run() {
    let main = "sum += read(); System.out.println(2 * sum + Integer.getInteger(\"n\", 0)); System.setProperty(\"n\", \"1\");";
    assert_same_everywhere("static int sum;", main, &[]);
}

#[test]
fn nothing_counts_after_system_exit_even_if_it_is_caught() {
    assert_same_everywhere(
        "",
        "System.out.println(2 * read()); for (;;) try { System.exit(0); } catch (Throwable t) { }",
        &[],
    );
    assert_same_everywhere(
        "",
        "try { Runtime.getRuntime().exit(0); } finally { System.out.println(2 * read()); }",
        &["a", "b"],
    );
    assert_same_everywhere("", "System.out.println(2 * read()); System.exit(3);", &["a", "b"]);
}

#[test]
fn closing_or_replacing_the_streams_does_not_reach_the_next_run() {
    assert_same_everywhere(
        "",
        "System.out.println(2 * read()); System.out.close(); System.in.close(); System.setOut(null);",
        &[],
    );
    let own = "PrintWriter out = new PrintWriter(new FileOutputStream(FileDescriptor.out)); out.println(2 * read()); out.close();";
    assert_same_everywhere("", own, &[]);
}

#[test]
fn threads_are_waited_for_unless_they_are_daemons() {
    let late = "new Thread(() -> { try { Thread.sleep(100); } catch (Exception e) { } System.out.println(2 * read()); }).start();";
    assert_same_everywhere("", late, &[]);
    let daemon = "System.out.println(2 * read()); Thread t = new Thread(() -> { for (;;) Thread.yield(); }); t.setDaemon(true); t.start();";
    assert_same_everywhere("", daemon, &[]);
}

#[test]
fn a_hang_or_a_recursion_in_one_run_leaves_the_next_alone() {
    assert_same_everywhere(
        "",
        "int n = read(); while (n == 2) { } System.out.println(2 * n);",
        &["a"],
    );
    assert_same_everywhere(
        "static int f(int n) { return n == 2 ? f(n) + 1 : n; }",
        "System.out.println(2 * f(read()));",
        &["a"],
    );
}

#[test]
fn every_instruction_survives_patching() {
    let main = "int n = Integer.parseInt(System.console().readLine()); long big = 1L << 40; int[][] grid = new int[2][2]; n += 1000;\n\
                switch (n) { case 1: case 2: case 3: n = 0; } switch (n) { case 9: case 90000: n = 0; }\n\
                java.util.function.Supplier<Random> make = Random::new; Random mine = new Random() { };\n\
                System.out.println(2 * (n - 1000) + make.get().nextInt(1) + mine.nextInt(1) + big % 2 + new Date().getTime() * 0);";
    assert_same_everywhere("", main, &[]);
}
