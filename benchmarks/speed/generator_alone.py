"""datamodel-code-generator on each schema of the project in this folder, in one process and with no formatter."""

from pathlib import Path

from datamodel_code_generator import DataModelType, InputFileType, generate

Path("models").mkdir(exist_ok=True)
for schema in Path("schemas").iterdir():
    generate(
        schema,
        input_file_type=InputFileType.JsonSchema,
        output=Path("models", f"{schema.stem}.py"),
        output_model_type=DataModelType.PydanticV2BaseModel,
        formatters=[],
    )
