//! Points a student's classes at labcheck's stand-ins. No instruction changes its length, so
//! line numbers, jumps and stack maps stay as javac wrote them.

use super::class_file::{ClassFile, Constant};

const PINS: &str = "labcheck/Pins";

/// A static method's class, name and descriptor, and its name in `Pins`.
const STATIC: [([&str; 3], &str); 13] = [
    (["java/lang/Math", "random", "()D"], "random"),
    (["java/lang/StrictMath", "random", "()D"], "random"),
    (["java/util/Collections", "shuffle", "(Ljava/util/List;)V"], "shuffle"),
    (["java/util/UUID", "randomUUID", "()Ljava/util/UUID;"], "randomUUID"),
    (["java/lang/System", "currentTimeMillis", "()J"], "currentTimeMillis"),
    (["java/lang/System", "nanoTime", "()J"], "nanoTime"),
    (["java/lang/System", "exit", "(I)V"], "exit"),
    (["java/lang/System", "getenv", "(Ljava/lang/String;)Ljava/lang/String;"], "getenv"),
    (["java/lang/System", "console", "()Llabcheck/Console;"], "console"),
    (["java/lang/Thread", "sleep", "(J)V"], "sleep"),
    (["java/time/Instant", "now", "()Ljava/time/Instant;"], "instantNow"),
    (["java/time/LocalDateTime", "now", "()Ljava/time/LocalDateTime;"], "dateTimeNow"),
    (["java/time/LocalTime", "now", "()Ljava/time/LocalTime;"], "timeNow"),
];

const VIRTUAL: [([&str; 3], &str); 3] = [
    (["java/lang/Runtime", "exit", "(I)V"], "exit"),
    (["java/lang/Runtime", "halt", "(I)V"], "exit"),
    (["java/util/concurrent/TimeUnit", "sleep", "(J)V"], "sleep"),
];

/// A class, the subclass that is made in its place, and the constructors that the subclass has.
const SUBCLASSED: [(&str, &str, &[&str]); 2] = [
    ("java/util/Random", "labcheck/PinnedRandom", &["()V", "(J)V"]),
    ("java/util/Date", "labcheck/PinnedDate", &["()V", "(J)V", "(III)V"]),
];

/// These cannot be extended, and no common method of the library takes one, so they are renamed.
const RENAMED: [(&str, &str); 3] = [
    ("java/util/concurrent/ThreadLocalRandom", "labcheck/LocalRandom"),
    ("java/io/Console", "labcheck/Console"),
    (SECURE_RANDOM, "labcheck/LocalRandom"),
];
const SECURE_RANDOM: &str = "java/security/SecureRandom";

/// Whether the class uses what only a JVM of its own can give: the real input, or its end.
pub fn needs_own_jvm(class: &ClassFile) -> bool {
    class.members_used().any(|(_, [owner, name, _])| {
        matches!(
            (owner, name),
            ("java/io/FileDescriptor", "in") | ("java/lang/Runtime", "addShutdownHook")
        )
    })
}

pub fn pin(classes: &mut [ClassFile]) -> Option<()> {
    // Cryptography needs the real thing. Such a program is reported as one that cannot be replayed.
    let passes_it_on = |[owner, _, descriptor]: [&str; 3]| {
        owner.starts_with("java") && owner != SECURE_RANDOM && descriptor.contains(SECURE_RANDOM)
    };
    let keeps_secure =
        classes.iter().any(|class| class.members_used().any(|(_, member)| passes_it_on(member)));
    for class in classes {
        for (from, to) in
            RENAMED.into_iter().filter(|(from, _)| !(keeps_secure && *from == SECURE_RANDOM))
        {
            rename(class, from, to);
        }
        redirect_calls(class)?;
        for (library, ours, constructors) in SUBCLASSED {
            subclass(class, library, ours, constructors)?;
        }
    }
    Some(())
}

fn rename(class: &mut ClassFile, from: &str, to: &str) {
    for constant in &mut class.constants {
        if let Constant::Utf8(bytes) = constant
            && let Ok(text) = str::from_utf8(bytes)
            && text.contains(from)
        {
            *bytes = if text == from {
                to.into()
            } else {
                text.replace(&format!("L{from};"), &format!("L{to};")).into()
            };
        }
    }
}

fn operand(class: &ClassFile, at: usize) -> u16 {
    u16::from_be_bytes([class.body[at], class.body[at + 1]])
}

/// Makes the constant at `index` stand for another method, for calls and method references alike.
fn repoint(class: &mut ClassFile, index: u16, method: [&str; 3]) -> Option<()> {
    let added = class.add_method(method)?;
    class.constants[usize::from(index)] = class.constants[usize::from(added)].clone();
    Some(())
}

fn redirect_calls(class: &mut ClassFile) -> Option<()> {
    const INVOKE_VIRTUAL: u8 = 0xb6;
    const INVOKE_STATIC: u8 = 0xb8;
    for index in 0..class.constants.len() as u16 {
        if let Some(([_, _, descriptor], name)) =
            STATIC.iter().find(|(method, _)| class.member(index) == Some(*method))
        {
            repoint(class, index, [PINS, name, descriptor])?;
        }
    }
    for at in class.instructions()? {
        let called = (class.body[at] == INVOKE_VIRTUAL)
            .then(|| class.member(operand(class, at + 1)))
            .flatten();
        if let Some(([owner, _, descriptor], name)) =
            VIRTUAL.iter().find(|(method, _)| called == Some(*method))
        {
            let [high, low] = class
                .add_method([PINS, name, &format!("(L{owner};{}", &descriptor[1..])])?
                .to_be_bytes();
            class.body[at..at + 3].copy_from_slice(&[INVOKE_STATIC, high, low]);
        }
    }
    Some(())
}

fn subclass(class: &mut ClassFile, library: &str, ours: &str, constructors: &[&str]) -> Option<()> {
    const NEW: u8 = 0xbb;
    const SUPERCLASS_AT: usize = 4;
    let used =
        class.members_used().filter(|(_, [owner, name, _])| *owner == library && *name == "<init>");
    let used: Option<Vec<(u16, &str)>> = used
        .map(|(index, [_, _, descriptor])| {
            Some((index, *constructors.iter().find(|known| **known == descriptor)?))
        })
        .collect();
    let Some(used) = used.filter(|used| !used.is_empty()) else { return Some(()) };
    for (index, descriptor) in used {
        repoint(class, index, [ours, "<init>", descriptor])?;
    }
    let replacement = class.add_class(ours)?.to_be_bytes();
    let made =
        class.instructions()?.into_iter().filter(|&at| class.body[at] == NEW).map(|at| at + 1);
    for at in made.chain([SUPERCLASS_AT]).collect::<Vec<_>>() {
        if class.text(operand(class, at)) == library {
            class.body[at..at + 2].copy_from_slice(&replacement);
        }
    }
    Some(())
}
