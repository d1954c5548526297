//! As much of a class file as patching needs: its constants, and where each instruction is.
//! The layout is that of chapter 4 of the JVM specification.

use std::ops::Range;

pub const CLASS: u8 = 7;
pub const FIELD: u8 = 9;
pub const METHOD: u8 = 10;
const INTERFACE_METHOD: u8 = 11;
pub const INITIALISER: &str = "<clinit>";
const UTF8: u8 = 1;
const NAME_AND_TYPE: u8 = 12;

#[derive(Clone, PartialEq)]
pub enum Constant {
    Utf8(Vec<u8>),
    Class(u16),
    /// A tag and two indexes: a field, a method, or a name and type.
    Pair(u8, u16, u16),
    /// Any other constant's bytes, tag included. They are empty for index 0, and for the second
    /// half of a long or a double.
    Other(Vec<u8>),
}

pub struct ClassFile {
    header: Vec<u8>,
    pub constants: Vec<Constant>,
    /// All that follows the constants.
    pub body: Vec<u8>,
    fields: Vec<Member>,
    methods: Vec<Member>,
}

/// A field or a method.
struct Member {
    /// The place of its flags in `body`.
    at: usize,
    /// A field that the JVM sets from the class file itself.
    is_constant: bool,
    flags: u16,
    name: u16,
    descriptor: u16,
    code: Range<usize>,
}

struct Reader<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl<'a> Reader<'a> {
    fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.at += length;
        self.bytes.get(self.at - length..self.at)
    }

    fn short(&mut self) -> Option<u16> {
        Some(u16::from_be_bytes(self.take(2)?.try_into().ok()?))
    }

    fn int(&mut self) -> Option<i32> {
        Some(i32::from_be_bytes(self.take(4)?.try_into().ok()?))
    }
}

impl ClassFile {
    pub fn parse(bytes: &[u8]) -> Option<ClassFile> {
        let mut reader = Reader { bytes, at: 0 };
        let (header, count) = (reader.take(8)?.to_vec(), reader.short()?);
        let mut constants = vec![Constant::Other(Vec::new())];
        while constants.len() < count.into() {
            let tag = reader.take(1)?[0];
            let mut other = |length| Some(Constant::Other([&[tag], reader.take(length)?].concat()));
            constants.push(match tag {
                3 | 4 | 17 | 18 => other(4)?,
                5 | 6 => other(8)?,
                8 | 16 | 19 | 20 => other(2)?,
                15 => other(3)?,
                UTF8 => Constant::Utf8(
                    reader.short().and_then(|length| reader.take(length.into()))?.into(),
                ),
                CLASS => Constant::Class(reader.short()?),
                FIELD..=NAME_AND_TYPE => Constant::Pair(tag, reader.short()?, reader.short()?),
                _ => return None,
            });
            constants.extend(matches!(tag, 5 | 6).then(|| Constant::Other(Vec::new())));
        }
        let mut class = ClassFile {
            header,
            constants,
            body: bytes[reader.at..].into(),
            fields: Vec::new(),
            methods: Vec::new(),
        };
        let mut reader = Reader { bytes: &class.body, at: 6 };
        reader.short().and_then(|interfaces| reader.take(2 * usize::from(interfaces)))?;
        (class.fields, class.methods) = (class.members(&mut reader)?, class.members(&mut reader)?);
        Some(class)
    }

    /// Fields and methods are laid out alike.
    fn members(&self, reader: &mut Reader) -> Option<Vec<Member>> {
        let mut members = Vec::new();
        for _ in 0..reader.short()? {
            let (at, mut is_constant) = (reader.at, false);
            let (flags, name, descriptor, mut code) =
                (reader.short()?, reader.short()?, reader.short()?, 0..0);
            for _ in 0..reader.short()? {
                let (attribute, length) = (reader.short()?, reader.int()? as usize);
                is_constant |= self.text(attribute) == "ConstantValue";
                if self.text(attribute) == "Code" {
                    let length = Reader { at: reader.at + 4, ..*reader }.int()? as usize;
                    code = reader.at + 8..reader.at + 8 + length;
                }
                reader.take(length)?;
            }
            members.push(Member { at, is_constant, flags, name, descriptor, code });
        }
        Some(members)
    }

    pub fn bytes(&self) -> Vec<u8> {
        let mut bytes = [&self.header[..], &(self.constants.len() as u16).to_be_bytes()].concat();
        for constant in &self.constants {
            bytes.extend(match constant {
                Constant::Utf8(text) => {
                    [&[UTF8][..], &(text.len() as u16).to_be_bytes(), text].concat()
                }
                Constant::Class(name) => [&[CLASS][..], &name.to_be_bytes()].concat(),
                Constant::Pair(tag, a, b) => {
                    [&[*tag][..], &a.to_be_bytes(), &b.to_be_bytes()].concat()
                }
                Constant::Other(bytes) => bytes.clone(),
            });
        }
        [bytes, self.body.clone()].concat()
    }

    /// A text constant, or the name of a class constant.
    pub fn text(&self, index: u16) -> &str {
        match self.constants.get(usize::from(index)) {
            Some(Constant::Utf8(text)) => str::from_utf8(text).unwrap_or(""),
            Some(Constant::Class(name)) => self.text(*name),
            _ => "",
        }
    }

    pub fn name(&self) -> &str {
        self.text(u16::from_be_bytes([self.body[2], self.body[3]]))
    }

    pub fn superclass(&self) -> &str {
        self.text(u16::from_be_bytes([self.body[4], self.body[5]]))
    }

    pub fn declares(&self, name: &str, descriptor: &str) -> bool {
        let is_it =
            |it: &Member| self.text(it.name) == name && self.text(it.descriptor) == descriptor;
        self.methods.iter().any(is_it)
    }

    pub fn is_interface(&self) -> bool {
        self.body[0] & 0x2 != 0
    }

    /// Makes its static initialiser an ordinary method of this name, which the JVM does not call.
    pub fn rename_initialiser(&mut self, name: &str) -> Option<()> {
        const STATIC_FINAL: u16 = 0x18;
        let is_it = |it: &&Member| self.text(it.name) == INITIALISER;
        let Some(at) = self.methods.iter().find(is_it).map(|it| it.at) else { return Some(()) };
        let name = self.add(Constant::Utf8(name.into()))?;
        self.body[at + 2..at + 4].copy_from_slice(&name.to_be_bytes());
        // Only a true initialiser may set a final field.
        let is_final = |it: &&Member| it.flags & STATIC_FINAL == STATIC_FINAL && !it.is_constant;
        for field in self.fields.iter().filter(is_final) {
            self.body[field.at + 1] &= !0x10;
        }
        Some(())
    }

    /// Its strings, and the names of all that it declares or uses.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        (0..self.constants.len() as u16).map(|index| self.text(index))
    }

    /// The class, name and descriptor of a field or a method.
    pub fn member(&self, index: u16) -> Option<[&str; 3]> {
        let &Constant::Pair(FIELD | METHOD | INTERFACE_METHOD, class, signature) =
            self.constants.get(usize::from(index))?
        else {
            return None;
        };
        let &Constant::Pair(_, name, descriptor) = self.constants.get(usize::from(signature))?
        else {
            return None;
        };
        Some([class, name, descriptor].map(|index| self.text(index)))
    }

    pub fn members_used(&self) -> impl Iterator<Item = (u16, [&str; 3])> {
        (0..self.constants.len() as u16).filter_map(|index| Some((index, self.member(index)?)))
    }

    fn add(&mut self, constant: Constant) -> Option<u16> {
        self.constants.push(constant);
        u16::try_from(self.constants.len()).ok().map(|count| count - 1)
    }

    pub fn add_class(&mut self, name: &str) -> Option<u16> {
        let name = self.add(Constant::Utf8(name.into()))?;
        self.add(Constant::Class(name))
    }

    pub fn add_method(&mut self, [class, name, descriptor]: [&str; 3]) -> Option<u16> {
        let [name, descriptor] =
            [name, descriptor].map(|text| self.add(Constant::Utf8(text.into())));
        let (class, signature) =
            (self.add_class(class)?, self.add(Constant::Pair(NAME_AND_TYPE, name?, descriptor?))?);
        self.add(Constant::Pair(METHOD, class, signature))
    }

    /// With `relaxed`, as from Java 25, `main` need not be public or static, or take arguments.
    pub fn has_main(&self, relaxed: bool) -> bool {
        const PUBLIC_STATIC: u16 = 0x9;
        const PRIVATE: u16 = 0x2;
        self.methods.iter().filter(|method| self.text(method.name) == "main").any(|method| {
            match self.text(method.descriptor) {
                "([Ljava/lang/String;)V" | "()V" if relaxed => method.flags & PRIVATE == 0,
                descriptor => {
                    descriptor == "([Ljava/lang/String;)V"
                        && method.flags & PUBLIC_STATIC == PUBLIC_STATIC
                }
            }
        })
    }

    /// The place in `body` of every instruction.
    pub fn instructions(&self) -> Option<Vec<usize>> {
        let mut places = Vec::new();
        for Member { code, .. } in &self.methods {
            let mut reader = Reader { bytes: self.body.get(code.clone())?, at: 0 };
            while reader.at < code.len() {
                places.push(code.start + reader.at);
                let operands = match reader.take(1)?[0] {
                    0x10 | 0x12 | 0x15..=0x19 | 0x36..=0x3a | 0xa9 | 0xbc => 1,
                    0x11
                    | 0x13
                    | 0x14
                    | 0x84
                    | 0x99..=0xa8
                    | 0xb2..=0xb8
                    | 0xbb
                    | 0xbd
                    | 0xc0
                    | 0xc1
                    | 0xc6
                    | 0xc7 => 2,
                    0xc5 => 3,
                    0xb9 | 0xba | 0xc8 | 0xc9 => 4,
                    // wide
                    0xc4 if reader.take(1)? == [0x84] => 4,
                    0xc4 => 2,
                    // tableswitch and lookupswitch: padding, a default, and then their tables.
                    switch @ (0xaa | 0xab) => {
                        reader.at = reader.at.next_multiple_of(4) + 4;
                        let first = i64::from(reader.int()?);
                        (if switch == 0xaa {
                            (i64::from(reader.int()?) - first + 1) * 4
                        } else {
                            first * 8
                        }) as usize
                    }
                    _ => 0,
                };
                reader.take(operands)?;
            }
        }
        Some(places)
    }
}
