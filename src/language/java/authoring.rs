//! A Java starter, which is an Eclipse project.

use super::{Java, package_of};
use crate::lab::{CHECKSTYLE, Lab};
use crate::language::{Authoring, Blank, Language, Packages, Project, Starter, identifier};
use crate::text::fill;

const README: &str =
    "In Eclipse, use File > Open Projects from File System. In VS Code, open this folder.\n\n";

impl Authoring for Java {
    fn packages(&self, lab: &Lab) -> Packages {
        let mut styles = lab.checks().filter_map(|(_, check)| check.style());
        let mut tools = if needs_junit(lab) { vec!["junit4", "junit5"] } else { Vec::new() };
        tools.extend(styles.any(|style| style.linter == CHECKSTYLE).then_some(CHECKSTYLE));
        Packages {
            // The base image's default JDK is 11.
            gradescope: &["openjdk-17-jdk-headless"],
            gitlab: &["default-jdk-headless"],
            tools,
            ..Packages::default()
        }
    }

    fn blank(&self) -> Blank {
        Blank {
            extension: ".java",
            stem: "Main",
            program: include_str!("templates/main.java.txt"),
            class: "{package}public class {class} {}\n",
            main_marker: None,
            builds_driver: false,
            readme: README,
            check_command: "labcheck check",
        }
    }

    fn place(&self, name: &str, source: &str) -> String {
        let package = package_of(source).replace('.', "/");
        format!("src/{package}/{name}").replace("//", "/")
    }

    /// VS Code's Java extension reads Eclipse's files.
    fn add_project(&self, starter: &mut Starter, Project { lab, .. }: &Project) {
        let junit = match needs_junit(lab) {
            true => {
                "  <classpathentry kind=\"con\" path=\"org.eclipse.jdt.junit.JUNIT_CONTAINER/5\"/>\n"
            }
            false => "",
        };
        let values = [("name", &*identifier(&lab.name)), ("junit", junit)];
        for (path, template) in [
            (".project", include_str!("templates/project.xml")),
            (".classpath", include_str!("templates/classpath.xml")),
            (
                ".settings/org.eclipse.core.resources.prefs",
                "eclipse.preferences.version=1\nencoding/<project>=UTF-8\n",
            ),
            (
                ".vscode/extensions.json",
                "{ \"recommendations\": [\"vscjava.vscode-java-pack\"] }\n",
            ),
        ] {
            starter.free.insert(path.into(), fill(template, &values).into());
        }
    }
}

fn needs_junit(lab: &Lab) -> bool {
    let mut checks = lab.checks().filter(|(_, check)| check.applies_to(Language::Java));
    checks.any(|(_, check)| check.runs_tests())
}
