//! Reads Lua 5.4's compiled functions, in the format of its `ldump.c`, and makes closures of any one of them.
//!
//! The bytes always come from the Lua that is linked in, and never from a user.

use std::ops::Range;
use std::rc::Rc;

use mlua::chunk::ChunkMode;
use mlua::{Function, Lua};

use crate::engine::script::align::fingerprint;
use crate::engine::value::Text;

const HEADER_BYTES: usize = 31;
const INSTRUCTION_BYTES: usize = 4;
const NUMBER_BYTES: usize = 8;
/// The tags of the constants that have a value: an integer and a float; a short string and a long one.
const NUMBER_TAGS: [u8; 2] = [3, 19];
const STRING_TAGS: [u8; 2] = [4, 20];

/// The code that all the closures of one `function ... end` share.
pub struct Prototype {
    /// The name of its chunk, such as `@main.lua`.
    pub source: Text,
    pub first_line: usize,
    /// A hash of what it does, which does not depend on where it stands.
    pub fingerprint: u64,
    pub upvalues: Vec<Upvalue>,
    /// The functions that are written within it.
    pub children: Vec<Rc<Prototype>>,
    dump: Rc<[u8]>,
    /// Its part of the dump, without the name of its source.
    body: Range<usize>,
    /// The parts of that which hold its instructions and its constants.
    instructions: Range<usize>,
    constants: Range<usize>,
}

/// A variable that a function closes over.
pub struct Upvalue {
    pub name: Text,
    /// Whether the outermost function of the dump declares it, or closes over it.
    pub is_top_level: bool,
}

struct Reader {
    dump: Rc<[u8]>,
    place: usize,
}

impl Reader {
    fn take(&mut self, count: usize) -> &[u8] {
        self.place += count;
        &self.dump[self.place - count..self.place]
    }

    /// Seven bits to a byte, highest first. The last byte has its top bit set.
    fn size(&mut self) -> usize {
        let mut size = 0;
        loop {
            let byte = self.take(1)[0];
            size = size << 7 | usize::from(byte & 0x7f);
            if byte & 0x80 != 0 {
                return size;
            }
        }
    }

    fn string(&mut self) -> &[u8] {
        let length = self.size().saturating_sub(1);
        self.take(length)
    }

    fn text(&mut self) -> Text {
        String::from_utf8_lossy(self.string()).into()
    }

    fn instructions(&mut self) -> Range<usize> {
        let length = self.size() * INSTRUCTION_BYTES;
        self.take(length);
        self.place - length..self.place
    }

    fn constants(&mut self) -> Range<usize> {
        let start = self.place;
        for _ in 0..self.size() {
            let tag = self.take(1)[0];
            if NUMBER_TAGS.contains(&tag) {
                self.take(NUMBER_BYTES);
            } else if STRING_TAGS.contains(&tag) {
                self.string();
            }
        }
        start..self.place
    }

    fn skip_lines_and_locals(&mut self) {
        let relative_lines = self.size();
        self.take(relative_lines);
        for _ in 0..2 * self.size() {
            self.size();
        }
        for _ in 0..self.size() {
            self.string();
            self.size();
            self.size();
        }
    }

    /// `outer` says of each upvalue of the enclosing function whether it is top-level.
    fn prototype(&mut self, source: &Text, depth: usize, outer: &[bool]) -> Rc<Prototype> {
        let start = self.place;
        let first_line = self.size();
        let _last_line = self.size();
        let code_start = self.place;
        // The count of parameters, whether it takes `...`, and the count of registers.
        self.take(3);
        let instructions = self.instructions();
        let constants = self.constants();
        let code = code_start..self.place;

        let mut are_top_level = Vec::new();
        for _ in 0..self.size() {
            let &[is_local_of_parent, index, _kind] = self.take(3) else { unreachable!() };
            are_top_level.push(depth <= 1 || (is_local_of_parent == 0 && outer[usize::from(index)]));
        }
        let mut children = Vec::new();
        for _ in 0..self.size() {
            // A child's source is its parent's.
            self.string();
            children.push(self.prototype(source, depth + 1, &are_top_level));
        }
        self.skip_lines_and_locals();
        let names: Vec<Text> = (0..self.size()).map(|_| self.text()).collect();

        let inner: Vec<u64> = children.iter().map(|child| child.fingerprint).collect();
        let fingerprint = fingerprint((&self.dump[code], &names, inner));
        let upvalues = names.into_iter().zip(are_top_level).map(|(name, is_top_level)| Upvalue { name, is_top_level });
        Rc::new(Prototype {
            source: source.clone(),
            first_line,
            fingerprint,
            upvalues: upvalues.collect(),
            children,
            dump: self.dump.clone(),
            body: start..self.place,
            instructions,
            constants,
        })
    }
}

fn write_size(bytes: &mut Vec<u8>, size: usize) {
    let groups = (usize::BITS - size.leading_zeros()).div_ceil(7).max(1);
    for group in (0..groups).rev() {
        let last_mark = if group == 0 { 0x80 } else { 0 };
        bytes.push((size >> (7 * group)) as u8 & 0x7f | last_mark);
    }
}

impl Prototype {
    /// `dump` is that of a Lua function, with its debug information.
    pub fn read(dump: Rc<[u8]>) -> Rc<Prototype> {
        // The count of upvalues follows the header.
        let mut reader = Reader { dump, place: HEADER_BYTES + 1 };
        let source = reader.text();
        reader.prototype(&source, 0, &[])
    }

    /// Itself and every function within it, at any depth.
    pub fn with_descendants(self: &Rc<Self>) -> Vec<Rc<Prototype>> {
        let mut all = vec![self.clone()];
        all.extend(self.children.iter().flat_map(Prototype::with_descendants));
        all
    }

    /// A text that an edit changes about as much as it changes the code: its operations, and the names that it uses.
    pub fn sketch(&self) -> String {
        /// An operation is written as a letter of its own, from here on.
        const FIRST_OPERATION: u32 = 0x100;
        const OPERATION_BITS: u32 = 0x7f;
        let (instructions, _) = self.dump[self.instructions.clone()].as_chunks::<INSTRUCTION_BYTES>();
        let operations = instructions.iter().map(|bytes| u32::from_ne_bytes(*bytes) & OPERATION_BITS);
        let mut sketch: String = operations.filter_map(|it| char::from_u32(FIRST_OPERATION + it)).collect();
        let letters = self.dump[self.constants.clone()].iter().filter(|byte| byte.is_ascii_graphic());
        sketch.extend(letters.map(|byte| char::from(*byte)));
        sketch.extend(self.upvalues.iter().map(|upvalue| &*upvalue.name));
        sketch.extend(self.children.iter().map(|child| child.sketch()));
        sketch
    }

    /// A function that returns a new closure of this code at each call. The closure's upvalues are yet to be joined.
    pub fn factory(&self, lua: &Lua) -> mlua::Result<Function> {
        /// The factory has as many registers and upvalues as there can be, so it has any that the code names.
        const MOST: u8 = 255;
        /// `OP_CLOSURE` of the first child into register 0.
        const CLOSURE: u32 = 79;
        /// `OP_RETURN`, which closes upvalues, of one value from register 0.
        const RETURN: u32 = 70 | 1 << 15 | 2 << 16;

        let mut bytes = self.dump[..HEADER_BYTES].to_vec();
        bytes.push(MOST);
        write_size(&mut bytes, self.source.len() + 1);
        bytes.extend(self.source.as_bytes());
        // Its first and last lines.
        write_size(&mut bytes, 0);
        write_size(&mut bytes, 0);
        // It has no parameters and no `...`.
        bytes.extend([0, 0, MOST]);
        write_size(&mut bytes, 2);
        bytes.extend([CLOSURE, RETURN].into_iter().flat_map(u32::to_ne_bytes));
        // It has no constants.
        write_size(&mut bytes, 0);
        write_size(&mut bytes, MOST.into());
        bytes.extend([0; 3 * MOST as usize]);
        // Its one child, with the same source.
        write_size(&mut bytes, 1);
        write_size(&mut bytes, 0);
        bytes.extend(&self.dump[self.body.clone()]);
        // The four lists of debug information are empty.
        for _ in 0..4 {
            write_size(&mut bytes, 0);
        }
        lua.load(bytes).set_mode(ChunkMode::Binary).into_function()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compiled(lua: &Lua, text: &str) -> Rc<Prototype> {
        Prototype::read(lua.load(text).set_name("@main.lua").into_function().unwrap().dump(false).into())
    }

    #[test]
    fn an_inner_function_is_read_and_can_be_made_alone() {
        // SAFETY: only this state loads binary chunks, and they are its own.
        let lua = unsafe { Lua::unsafe_new() };
        let long = "x".repeat(300);
        let text =
            format!("local top\nreturn function(a)\nreturn function(n) return n * 2.5, '{long}', top, a end end");
        let inner = compiled(&lua, &text).children[0].children[0].clone();
        assert_eq!((&*inner.source, inner.first_line), ("@main.lua", 3));
        let upvalues: Vec<_> = inner.upvalues.iter().map(|it| (&*it.name, it.is_top_level)).collect();
        assert_eq!(upvalues, [("top", true), ("a", false)]);
        let closure: Function = inner.factory(&lua).unwrap().call(()).unwrap();
        assert_eq!(closure.call::<(f64, String)>(4).unwrap(), (10.0, long));
    }

    #[test]
    fn a_fingerprint_follows_the_code_and_not_its_place() {
        let lua = Lua::new();
        let of = |text: &str| compiled(&lua, text).children[0].fingerprint;
        let first = of("local a, b return function() return a + 1 end");
        assert_eq!(first, of("local b\n-- A comment.\nlocal a return function()\n  return a+1\nend"));
        assert_ne!(first, of("local a, b return function() return a + 2 end"));
        assert_ne!(first, of("local a, b return function() return b + 1 end"));
    }
}
