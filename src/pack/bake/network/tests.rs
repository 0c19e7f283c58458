//! Builds a small network that uses every supported operator, and changes one field at a time.

use std::collections::BTreeMap;

use super::from_tflite;
use crate::landmarks::inference::Model;

use Field::{Bytes, Int, Ints, Table, Tables};

/// A FlatBuffers value. Every scalar is written as four bytes, which a narrower read also accepts.
#[derive(Clone)]
enum Field {
    Int(i32),
    Ints(Vec<i32>),
    Bytes(Vec<u8>),
    Table(BTreeMap<usize, Field>),
    Tables(Vec<Field>),
}

fn table(fields: impl IntoIterator<Item = (usize, Field)>) -> Field {
    Table(fields.into_iter().collect())
}

impl Field {
    /// Sets the field at a path of field numbers and vector indices.
    fn set(&mut self, path: &[usize], value: Field) {
        match (self, path) {
            (own, []) => *own = value,
            (Table(fields), [field, rest @ ..]) => {
                fields.entry(*field).or_insert(table([])).set(rest, value);
            }
            (Tables(tables), [index, rest @ ..]) => tables[*index].set(rest, value),
            _ => panic!("the path leads into a scalar"),
        }
    }

    /// Fills the four bytes at `slot` with a scalar, or with the offset of a value that it appends.
    fn write(&self, slot: usize, file: &mut Vec<u8>) {
        let mut start = file.len();
        let mut children = Vec::new();
        match self {
            Int(value) => return file[slot..slot + 4].copy_from_slice(&value.to_le_bytes()),
            Ints(values) => {
                file.extend((values.len() as u32).to_le_bytes());
                file.extend(values.iter().flat_map(|value| value.to_le_bytes()));
            }
            Bytes(bytes) => {
                file.extend((bytes.len() as u32).to_le_bytes());
                file.extend(bytes);
            }
            Tables(tables) => {
                file.extend((tables.len() as u32).to_le_bytes());
                children.extend(tables);
            }
            Table(fields) => {
                let count = fields.keys().last().map_or(0, |last| last + 1);
                let mut vtable = vec![0; 2 + count];
                vtable[..2].copy_from_slice(&[4 + 2 * count, 4 + 4 * fields.len()]);
                for (position, field) in fields.keys().enumerate() {
                    vtable[2 + field] = 4 + 4 * position;
                }
                file.extend(vtable.iter().flat_map(|&entry| (entry as u16).to_le_bytes()));
                start = file.len();
                file.extend((vtable[0] as u32).to_le_bytes());
                children.extend(fields.values());
            }
        }
        Int((start - slot) as i32).write(slot, file);
        let first_slot = file.len();
        file.resize(first_slot + 4 * children.len(), 0);
        for (index, child) in children.into_iter().enumerate() {
            child.write(first_slot + 4 * index, file);
        }
    }

    fn to_file(&self) -> Vec<u8> {
        let mut file = b"\0\0\0\0TFL3".to_vec();
        self.write(0, &mut file);
        file
    }
}

// The positions of the operators in `network`, after three that dequantise its weights.
const CONV: usize = 3;
const DEPTHWISE: usize = 4;
const PRELU: usize = 5;
const ADD: usize = 6;
const POOL: usize = 8;
const PAD: usize = 9;
const RESHAPE: usize = 10;
const CONCAT: usize = 11;

/// Takes a 2 by 2 image with one channel. Every weight is 2.
fn network() -> Field {
    let tensor = |shape: &[i32], element_type, buffer| {
        table([(0, Ints(shape.into())), (1, Int(element_type)), (2, Int(buffer))])
    };
    let float = |shape: &[i32]| tensor(shape, 0, 0);
    let weight_shapes: [&[i32]; 3] = [&[1, 1, 1, 1], &[1], &[1, 1, 1]];
    let mut tensors = vec![float(&[1, 2, 2, 1])];
    tensors.extend(weight_shapes.map(|shape| tensor(shape, 1, 1)));
    tensors.extend(weight_shapes.map(float));
    tensors.extend(vec![float(&[1, 2, 2, 1]); 5]);
    tensors.extend([&[1, 1, 1, 1][..], &[1, 1, 1, 2], &[1, 2], &[1, 4]].map(float));
    tensors.push(tensor(&[4, 2], 2, 2));

    // Each is a builtin code, the inputs, the type of the options, and their values.
    let operators: [(i32, &[i32], i32, &[i32]); 12] = [
        (6, &[1], 38, &[]),
        (6, &[2], 38, &[]),
        (6, &[3], 38, &[]),
        (3, &[0, 4, 5], 1, &[0, 1, 1]),
        (4, &[7, 4, 5], 2, &[0, 1, 1, 1]),
        (54, &[8, 6], 0, &[]),
        (0, &[9, 0], 11, &[0]),
        (19, &[10], 0, &[]),
        (17, &[11], 5, &[1, 2, 2, 2, 2]),
        (34, &[12, 16], 22, &[]),
        (22, &[13], 17, &[]),
        (2, &[14, 14], 10, &[1]),
    ];
    let codes = operators.map(|(code, ..)| table([(0, Int(code))]));
    let operators = (0..).zip(operators).map(|(index, (_, inputs, options_type, options))| {
        table([
            (0, Int(index)),
            (1, Ints(inputs.into())),
            (2, Ints(vec![4 + index])),
            (3, Int(options_type)),
            (4, table(options.iter().copied().map(Int).enumerate())),
        ])
    });
    let subgraph = [Tables(tensors), Ints(vec![0]), Ints(vec![15]), Tables(operators.collect())];
    let two = half::f16::from_f32(2.0).to_le_bytes();
    let paddings = [0, 0, 0, 0, 0, 0, 0, 1].map(i32::to_le_bytes).concat();
    let buffers = [vec![], two.into(), paddings].map(|data| table([(0, Bytes(data))]));
    table([
        (0, Int(3)),
        (1, Tables(codes.into())),
        (2, Tables(vec![table(subgraph.into_iter().enumerate())])),
        (4, Tables(buffers.into())),
    ])
}

fn operator(index: usize, field: usize) -> Vec<usize> {
    vec![2, 0, 3, index, field]
}

fn option(index: usize, field: usize) -> Vec<usize> {
    vec![2, 0, 3, index, 4, field]
}

fn tensor(index: usize, field: usize) -> Vec<usize> {
    vec![2, 0, 0, index, field]
}

#[track_caller]
fn assert_refused(path: Vec<usize>, value: Field, message: &str) {
    let mut network = network();
    network.set(&path, value);
    let error = from_tflite(&network.to_file()).expect_err(message).to_string();
    assert!(error.contains(message), "{error}");
}

#[test]
fn converted_network_computes_what_the_original_describes() {
    let model = Model::new(from_tflite(&network().to_file()).unwrap());
    let outputs = model.run([-9.0, 1.0, 3.0, 2.0].map(|grey| [grey, 0.0, 0.0, 0.0]).into());
    // The largest pixel is 3, and (3 * 2 + 2) * 2 + 2 + 3 is 21.
    assert_eq!(outputs, [[21.0, 0.0, 21.0, 0.0]]);
}

#[test]
fn fused_activation_is_refused_on_every_operator_that_can_have_one() {
    for (index, field, name) in [
        (CONV, 3, "CONV_2D"),
        (DEPTHWISE, 4, "DEPTHWISE_CONV_2D"),
        (ADD, 0, "ADD"),
        (POOL, 5, "MAX_POOL_2D"),
        (CONCAT, 1, "CONCATENATION"),
    ] {
        let message =
            format!("operator {index} ({name}): fused_activation_function = 3 is not supported");
        assert_refused(option(index, field), Int(3), &message);
    }
}

#[test]
fn unsupported_option_is_named() {
    for (index, field, value, message) in [
        (CONV, 0, 2, "(CONV_2D): padding = 2"),
        (CONV, 1, 0, "a stride of [0, 1]"),
        (CONV, 2, 2, "padding = 0 does not give the shape [1, 2, 2, 1]"),
        (CONV, 4, 2, "dilation_w_factor = 2"),
        (CONV, 5, 2, "dilation_h_factor = 2"),
        (CONV, 6, 2, "quantized_bias_type = 2"),
        (CONV, 7, 1, "(CONV_2D): field 7 of its options"),
        (DEPTHWISE, 3, 2, "depth_multiplier = 2"),
        (DEPTHWISE, 5, 2, "dilation_w_factor = 2"),
        (DEPTHWISE, 6, 2, "dilation_h_factor = 2"),
        (POOL, 3, 0, "a filter of [0, 2]"),
        (PAD, 0, 1, "(PAD): field 0 of its options"),
    ] {
        assert_refused(option(index, field), Int(value), message);
    }
    assert_refused(operator(CONV, 3), Int(5), "builtin_options_type = 5");
    assert_refused(operator(CONV, 5), Bytes(vec![1]), "field 5 of the operator");
}

#[test]
fn unsupported_operator_is_named() {
    let custom = table([(0, Int(32)), (1, Bytes(b"Warp".into()))]);
    assert_refused(vec![1, ADD], custom, "operator 6: the custom operator `Warp`");
    assert_refused(vec![1, ADD, 0], Int(25), "builtin operator 25");
    assert_refused(vec![1, ADD, 3], Int(150), "builtin operator 150");
    assert_refused(vec![1, ADD, 4], Int(1), "field 4 of its operator code");
    assert_refused(operator(ADD, 0), Int(99), "no operator code");
}

#[test]
fn unsupported_tensor_is_named() {
    assert_refused(tensor(0, 1), Int(3), "tensor 0 has type 3, and must be FLOAT32");
    assert_refused(tensor(1, 1), Int(9), "(DEQUANTIZE): tensor 1 has type 9, and must be FLOAT16");
    assert_refused(tensor(16, 1), Int(4), "(PAD): tensor 16 has type 4, and must be INT32");
    assert_refused(tensor(7, 4), table([(2, Ints(vec![1]))]), "quantization of tensor 7");
    assert_refused(tensor(7, 5), Int(1), "is_variable of tensor 7");
    assert_refused(tensor(1, 6), table([]), "sparsity of tensor 1");
    assert_refused(tensor(0, 7), Ints(vec![-1, 2, 2, 1]), "dynamic shape_signature of tensor 0");
    assert_refused(tensor(0, 0), Ints(vec![1, 0, 2, 1]), "empty shape of tensor 0");
    assert_refused(tensor(0, 9), Tables(vec![]), "field 9 of tensor 0");
    assert_refused(tensor(1, 2), Int(0), "tensor 1 must be a constant of 2 bytes");
    assert_refused(tensor(1, 2), Int(9), "tensor 1 has no buffer");
    assert_refused(vec![4, 1, 1], Int(64), "field 1 of the buffer of tensor 1");
}

#[test]
fn unsupported_operands_are_named() {
    for (index, inputs, message) in [
        (CONV, vec![0, 4], "having 2 inputs"),
        (CONV, vec![0, 4, -1], "there is no tensor -1"),
        (CONV, vec![0, 5, 5], "a kernel of shape [1]"),
        (CONV, vec![0, 12, 5], "tensor 12 must be a constant of"),
        (PRELU, vec![8, 5], "tensor 5 has shape [1], and must be [1, 1, 1]"),
        (ADD, vec![9, 4], "tensor 4 must be computed"),
    ] {
        assert_refused(operator(index, 1), Ints(inputs), message);
    }
    assert_refused(operator(ADD, 2), Ints(vec![10, 11]), "having 2 outputs");
    assert_refused(tensor(9, 0), Ints(vec![1, 1, 1, 1]), "(ADD): broadcasting");
    let grouped = "tensor 4 has shape [1, 1, 1, 1], and must be [1, 1, 1, 2]";
    assert_refused(tensor(0, 0), Ints(vec![1, 2, 2, 2]), grouped);
}

#[test]
fn unsupported_shape_is_named() {
    let image = || Ints(vec![1, 1, 2, 2]);
    assert_refused(tensor(0, 0), Ints(vec![1, 4]), "an image of shape [1, 4]");
    assert_refused(tensor(4 + RESHAPE, 0), image(), "(RESHAPE): an image as the result");
    assert_refused(tensor(4 + CONCAT, 0), image(), "(CONCATENATION): an image as the result");
    assert_refused(option(CONCAT, 0), Int(2), "(CONCATENATION): axis = 2 of [1, 4]");
    let before_channels = [0, 0, 0, 0, 0, 0, 1, 0].map(i32::to_le_bytes).concat();
    assert_refused(vec![4, 2, 0], Bytes(before_channels), "(PAD): paddings of [0, 0, 0");
}

#[test]
fn unsupported_model_is_named() {
    assert_refused(vec![0], Int(4), "schema version 4");
    assert_refused(vec![2], Tables(vec![table([]); 2]), "2 subgraphs");
    assert_refused(vec![8], Int(1), "field 8 of the model");
    assert_refused(vec![2, 0, 5], Int(1), "field 5 of the subgraph");
    assert!(from_tflite(b"not a network").is_err());
}

#[test]
fn damaged_file_is_converted_or_refused_without_a_panic() {
    crate::fuzz::run(&[network().to_file()], |bytes| drop(from_tflite(bytes)));
}
