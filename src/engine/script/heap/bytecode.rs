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
/// The count of parameters, whether the function takes `...`, and the count of registers.
const SIGNATURE_BYTES: usize = 3;
/// Whether it is a local of the enclosing function, its index there, and its kind.
const UPVALUE_BYTES: usize = 3;
/// Relative lines, absolute lines, locals, and the names of upvalues.
const DEBUG_LISTS: usize = 4;
/// The tags of the constants that have a value: an integer and a float; a short string and a long one.
const NUMBER_TAGS: [u8; 2] = [3, 19];
const STRING_TAGS: [u8; 2] = [4, 20];

/// A size is written seven bits to a byte, highest first. The last byte has its top bit set.
const SIZE_BITS: u8 = 0x7f;
const LAST_BYTE_OF_SIZE: u8 = 0x80;

/// The code that all the closures of one `function ... end` share.
pub struct Prototype {
    /// Such as `@main.lua`.
    pub chunk_name: Text,
    pub first_line: usize,
    /// A hash of what it does, which does not depend on where it stands in its file.
    pub fingerprint: u64,
    pub upvalues: Vec<Upvalue>,
    /// The functions that are written within it.
    pub children: Vec<Rc<Prototype>>,
    dump: Rc<[u8]>,
    /// Its bytes in the dump, without the chunk's name.
    body: Range<usize>,
    /// The bytes of its instructions, and of its constants.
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
    /// Of the next byte.
    offset: usize,
}

impl Reader {
    fn take(&mut self, count: usize) -> &[u8] {
        let start = self.offset;
        self.offset += count;
        &self.dump[start..self.offset]
    }

    fn byte(&mut self) -> u8 {
        self.take(1)[0]
    }

    fn size(&mut self) -> usize {
        let mut size = 0;
        loop {
            let byte = self.byte();
            size = size << 7 | usize::from(byte & SIZE_BITS);
            if byte & LAST_BYTE_OF_SIZE != 0 {
                return size;
            }
        }
    }

    /// The size of a string is one more than its length. A size of 0 means that there is no string.
    fn string(&mut self) -> &[u8] {
        let length = self.size().saturating_sub(1);
        self.take(length)
    }

    fn text(&mut self) -> Text {
        String::from_utf8_lossy(self.string()).into()
    }

    fn instructions(&mut self) -> Range<usize> {
        let count = self.size();
        let start = self.offset;
        self.take(count * INSTRUCTION_BYTES);
        start..self.offset
    }

    fn constants(&mut self) -> Range<usize> {
        let start = self.offset;
        for _ in 0..self.size() {
            let tag = self.byte();
            if NUMBER_TAGS.contains(&tag) {
                self.take(NUMBER_BYTES);
            } else if STRING_TAGS.contains(&tag) {
                self.string();
            }
        }
        start..self.offset
    }

    /// Reads a function's upvalues, and returns [`Upvalue::is_top_level`] for each. `outer` is the same for its parent.
    fn upvalues(&mut self, depth: usize, outer: &[bool]) -> Vec<bool> {
        let mut are_top_level = Vec::new();
        for _ in 0..self.size() {
            let upvalue = self.take(UPVALUE_BYTES);
            let is_local_of_parent = upvalue[0] != 0;
            let index_in_parent = usize::from(upvalue[1]);
            are_top_level.push(depth <= 1 || (!is_local_of_parent && outer[index_in_parent]));
        }
        are_top_level
    }

    fn skip_lines_and_locals(&mut self) {
        let relative_lines = self.size();
        self.take(relative_lines);
        for _absolute_line in 0..self.size() {
            let _instruction = self.size();
            let _line = self.size();
        }
        for _local in 0..self.size() {
            let _name = self.string();
            let _first_instruction = self.size();
            let _last_instruction = self.size();
        }
    }

    /// `depth` is 0 for the dump's outermost function. `outer` says which upvalues of the parent are top-level.
    fn prototype(&mut self, chunk_name: &Text, depth: usize, outer: &[bool]) -> Rc<Prototype> {
        let start = self.offset;
        let first_line = self.size();
        let _last_line = self.size();
        let code_start = self.offset;
        self.take(SIGNATURE_BYTES);
        let instructions = self.instructions();
        let constants = self.constants();
        let code = code_start..self.offset;

        let are_top_level = self.upvalues(depth, outer);
        let mut children = Vec::new();
        for _ in 0..self.size() {
            // A child's chunk is its parent's, so this name is empty.
            self.string();
            children.push(self.prototype(chunk_name, depth + 1, &are_top_level));
        }
        self.skip_lines_and_locals();
        let upvalue_names: Vec<Text> = (0..self.size()).map(|_| self.text()).collect();

        let fingerprint = fingerprint((&self.dump[code], &upvalue_names, fingerprints_of(&children)));
        let upvalues = upvalue_names.into_iter().zip(are_top_level);
        Rc::new(Prototype {
            chunk_name: chunk_name.clone(),
            first_line,
            fingerprint,
            upvalues: upvalues.map(|(name, is_top_level)| Upvalue { name, is_top_level }).collect(),
            children,
            dump: self.dump.clone(),
            body: start..self.offset,
            instructions,
            constants,
        })
    }
}

pub fn fingerprints_of(functions: &[Rc<Prototype>]) -> Vec<u64> {
    functions.iter().map(|function| function.fingerprint).collect()
}

fn write_size(bytes: &mut Vec<u8>, size: usize) {
    let bits = usize::BITS - size.leading_zeros();
    let groups = bits.div_ceil(7).max(1);
    for group in (0..groups).rev() {
        let byte = (size >> (7 * group)) as u8 & SIZE_BITS;
        bytes.push(if group == 0 { byte | LAST_BYTE_OF_SIZE } else { byte });
    }
}

impl Prototype {
    /// Reads the dump of a Lua function, which must have its debug information.
    pub fn read(dump: Rc<[u8]>) -> Rc<Prototype> {
        // One byte, the count of upvalues, follows the header.
        let mut reader = Reader { dump, offset: HEADER_BYTES + 1 };
        let chunk_name = reader.text();
        reader.prototype(&chunk_name, 0, &[])
    }

    /// Itself and every function within it, at any depth.
    pub fn with_descendants(self: &Rc<Self>) -> Vec<Rc<Prototype>> {
        let mut all = vec![self.clone()];
        all.extend(self.children.iter().flat_map(Prototype::with_descendants));
        all
    }

    /// A text that an edit changes about as much as it changes the code: its operations, and the names that it uses.
    pub fn text_for_comparison(&self) -> String {
        /// Each operation is written as one character, from this code point on, so that it is unlike any name.
        const FIRST_OPERATION: u32 = 0x100;
        const OPERATION_BITS: u32 = 0x7f;

        let mut text = String::new();
        let (instructions, _) = self.dump[self.instructions.clone()].as_chunks::<INSTRUCTION_BYTES>();
        for instruction in instructions {
            let operation = u32::from_ne_bytes(*instruction) & OPERATION_BITS;
            text.extend(char::from_u32(FIRST_OPERATION + operation));
        }
        for byte in &self.dump[self.constants.clone()] {
            if byte.is_ascii_graphic() {
                text.push(char::from(*byte));
            }
        }
        for upvalue in &self.upvalues {
            text += &upvalue.name;
        }
        for child in &self.children {
            text += &child.text_for_comparison();
        }
        text
    }

    /// A function that returns a new closure of this code at each call. The closure's upvalues are yet to be joined.
    ///
    /// It is assembled by hand, as the bytecode of `return function ... end`.
    pub fn factory(&self, lua: &Lua) -> mlua::Result<Function> {
        /// The factory has as many registers and upvalues as there can be, so it has any that the code names.
        const MAX_SLOTS: u8 = 255;
        /// `OP_CLOSURE` of the first child into register 0.
        const CLOSURE: u32 = 79;
        /// `OP_RETURN`, which closes upvalues, of one value from register 0.
        const RETURN: u32 = 70 | 1 << 15 | 2 << 16;

        let mut bytes = self.dump[..HEADER_BYTES].to_vec();
        // The count of upvalues, and the chunk's name.
        bytes.push(MAX_SLOTS);
        write_size(&mut bytes, self.chunk_name.len() + 1);
        bytes.extend(self.chunk_name.as_bytes());
        // The first and the last line.
        write_size(&mut bytes, 0);
        write_size(&mut bytes, 0);
        // No parameters, no `...`, and the count of registers.
        bytes.extend([0, 0, MAX_SLOTS]);
        // Two instructions.
        write_size(&mut bytes, 2);
        bytes.extend(CLOSURE.to_ne_bytes());
        bytes.extend(RETURN.to_ne_bytes());
        // No constants.
        write_size(&mut bytes, 0);
        // The upvalues.
        write_size(&mut bytes, MAX_SLOTS.into());
        bytes.extend([0; UPVALUE_BYTES * MAX_SLOTS as usize]);
        // One child, of the same chunk.
        write_size(&mut bytes, 1);
        write_size(&mut bytes, 0);
        bytes.extend(&self.dump[self.body.clone()]);
        // No debug information.
        for _ in 0..DEBUG_LISTS {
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
        assert_eq!((&*inner.chunk_name, inner.first_line), ("@main.lua", 3));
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
