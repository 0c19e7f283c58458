//! The few messages of `onnx.proto` that a rewritten network needs, under their own field numbers.

use prost::Message;

const IR_VERSION: i64 = 8;
const OPSET_VERSION: i64 = 13;

#[derive(Message)]
struct Model {
    #[prost(int64, tag = "1")]
    ir_version: i64,
    #[prost(message, optional, tag = "7")]
    graph: Option<Graph>,
    #[prost(message, optional, tag = "8")]
    opset_import: Option<Opset>,
}

#[derive(Message)]
struct Opset {
    #[prost(int64, tag = "2")]
    version: i64,
}

#[derive(Message)]
pub struct Graph {
    #[prost(message, repeated, tag = "1")]
    nodes: Vec<Node>,
    #[prost(message, repeated, tag = "5")]
    initializers: Vec<Tensor>,
    #[prost(message, repeated, tag = "11")]
    inputs: Vec<ValueInfo>,
    #[prost(message, repeated, tag = "12")]
    outputs: Vec<ValueInfo>,
}

#[derive(Message)]
struct Node {
    #[prost(string, repeated, tag = "1")]
    inputs: Vec<String>,
    #[prost(string, tag = "2")]
    output: String,
    #[prost(string, tag = "4")]
    op_type: String,
    #[prost(message, repeated, tag = "5")]
    attributes: Vec<Attribute>,
}

#[derive(Message)]
pub struct Attribute {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(int64, optional, tag = "3")]
    int: Option<i64>,
    #[prost(int64, repeated, packed = "false", tag = "8")]
    ints: Vec<i64>,
    #[prost(int32, tag = "20")]
    kind: i32,
}

#[derive(Message)]
struct Tensor {
    #[prost(int64, repeated, packed = "false", tag = "1")]
    dims: Vec<i64>,
    #[prost(int32, tag = "2")]
    data_type: i32,
    #[prost(string, tag = "8")]
    name: String,
    #[prost(bytes = "vec", tag = "9")]
    raw_data: Vec<u8>,
}

#[derive(Message)]
struct ValueInfo {
    #[prost(string, tag = "1")]
    name: String,
}

impl Attribute {
    pub fn integer(name: &str, value: i64) -> Self {
        const INT: i32 = 2;
        Self { name: name.into(), int: Some(value), ints: Vec::new(), kind: INT }
    }

    pub fn integers(name: &str, values: &[i64]) -> Self {
        const INTS: i32 = 7;
        Self { name: name.into(), int: None, ints: values.to_vec(), kind: INTS }
    }
}

/// Each method that adds a value returns its name.
impl Graph {
    pub fn input(&mut self) -> String {
        let name = format!("input{}", self.inputs.len());
        self.inputs.push(ValueInfo { name: name.clone() });
        name
    }

    pub fn output(&mut self, name: String) {
        self.outputs.push(ValueInfo { name });
    }

    pub fn node(
        &mut self,
        op_type: &str,
        inputs: Vec<String>,
        attributes: Vec<Attribute>,
    ) -> String {
        let output = format!("value{}", self.nodes.len());
        self.nodes.push(Node {
            inputs,
            output: output.clone(),
            op_type: op_type.into(),
            attributes,
        });
        output
    }

    pub fn floats(&mut self, dims: &[i64], values: &[f32]) -> String {
        const FLOAT: i32 = 1;
        self.constant(dims, FLOAT, bytemuck::cast_slice(values))
    }

    pub fn integers(&mut self, values: &[i64]) -> String {
        const INT64: i32 = 7;
        self.constant(&[values.len() as i64], INT64, bytemuck::cast_slice(values))
    }

    fn constant(&mut self, dims: &[i64], data_type: i32, bytes: &[u8]) -> String {
        let name = format!("constant{}", self.initializers.len());
        let (dims, raw_data) = (dims.to_vec(), bytes.to_vec());
        self.initializers.push(Tensor { dims, data_type, name: name.clone(), raw_data });
        name
    }

    pub fn into_model(self) -> Vec<u8> {
        let opset_import = Some(Opset { version: OPSET_VERSION });
        Model { ir_version: IR_VERSION, graph: Some(self), opset_import }.encode_to_vec()
    }
}
