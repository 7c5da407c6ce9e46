#!/usr/bin/env bash
# Makes a ready model: recipe.sh english|multilingual DATA OUT
# DATA holds the corpora that sources.py reads. The result is OUT/bundle.
# Run the same command again to resume it.
set -euo pipefail
model=$1
data=$(realpath "$2")
out=$(realpath "$3")
here=$(dirname "$(realpath "$0")")

# stage WORKSPACE STAGE SETTING... runs on the tables that mixes.py wrote for that workspace.
stage() {
    local tables="$out/tables/$1" parts=""
    for file in "$tables"/*.csv; do
        file=$(basename "$file" .csv)
        parts+="{kind: table, root: $file.csv, name: ${file#*-}},"
    done
    local settings=(
        "corpus.parts=[$parts]" corpus.modalities=text
        finetune.context=true finetune.recase=true finetune.vary=0.3 finetune.lora_rank=16
        finetune.batch_size=48 finetune.lr=5e-4 finetune.head_lr=1e-3
        model.correction=true model.gender=none model.width=40
        train.seeds=0 train.epochs=8 train.batch_size=64
        train.share_correction=0.25 "train.class_weights={neutral: 0.75, anger: 1.6}"
        "${@:3}"
    )
    [ -d "$out/$1" ] || hgf init "$out/$1" --corpus mix --root "$tables" "${settings[@]/#/--set=}"
    cp "$here/$model.md" "$out/$1/card.md"
    (cd "$out/$1" && dvc repro "$2")
}

case $model in
    english) encoder=FacebookAI/roberta-base ;;
    multilingual) encoder=FacebookAI/xlm-roberta-base ;;
esac

[ -d "$out/tables" ] || python "$here/mixes.py" "$data" "$model" "$out/tables"
stage encoder finetune "finetune.model=$encoder" finetune.epochs=1
stage again finetune "finetune.model=$out/encoder/outputs/finetune/encoder" finetune.epochs=1 \
    finetune.lr=3e-4 finetune.seed=1
stage graphs bundle "finetune.model=$out/again/outputs/finetune/encoder" finetune.epochs=0 \
    finetune.predict_in_bf16=true
python "$here/finish.py" "$model" "$out"
