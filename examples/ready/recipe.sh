#!/usr/bin/env bash
# Makes a ready model: recipe.sh english|multilingual DATA OUT
# DATA holds the corpora that sources.py reads. The result is OUT/graphs/bundle.
# Run the same command again to resume it.
set -euo pipefail
model=$1
data=$(realpath "$2")
out=$(realpath "$3")
here=$(dirname "$(realpath "$0")")

# stage WORKSPACE STAGE ROOT SETTING...
stage() {
    local settings=(
        corpus.modalities=text finetune.context=true finetune.vary=0.3 finetune.epochs=1
        finetune.lora_rank=16 finetune.batch_size=48 finetune.head_lr=1e-3
        model.correction=true model.gender=none model.width=40
        train.seeds=0 train.epochs=8 train.batch_size=64
        train.share_correction=0.25 "train.class_weights={neutral: 0.75}"
        "${@:4}"
    )
    [ -d "$out/$1" ] || hgf init "$out/$1" --corpus mix --root "$3" "${settings[@]/#/--set=}"
    cp "$here/$model.md" "$out/$1/card.md"
    (cd "$out/$1" && dvc repro "$2")
}

# The tables in a folder that mixes.py wrote, as the parts of a mix
tables() {
    local parts=""
    for file in "$out/tables/$1"/*.csv; do
        file=$(basename "$file" .csv)
        parts+="{kind: table, root: $file.csv, name: ${file#*-}},"
    done
    echo "corpus.parts=[$parts]"
}

# MELD, GoEmotions and DailyDialog as published: how often MELD repeats, and the others' sizes
published() {
    echo "corpus.parts=[{kind: meld, root: meld, repeat: $1, most: {test: 100}},
        {kind: goemotions, root: goemotions, most: {train: $2, dev: 2500, test: 100}},
        {kind: dailydialog, root: dailydialog, most: {train: $3, dev: 2500, test: 100}}]"
}

[ -d "$out/tables" ] || python "$here/mixes.py" "$data" "$model" "$out/tables"

if [ "$model" = english ]; then
    # Two passes over the large corpora teach the words. The third teaches real talk.
    if [ ! -d "$out/second/outputs/finetune/encoder" ]; then
        stage first finetune "$data" "$(published 3 22000 30000)" \
            finetune.model=FacebookAI/roberta-base
        stage second finetune "$data" "$(published 2 30000 6000)" \
            "finetune.model=$out/first/outputs/finetune/encoder" finetune.lr=2e-4 finetune.seed=1
    fi
    encoder=("finetune.model=$out/second/outputs/finetune/encoder" finetune.lr=3e-4 finetune.seed=2)
    rank=16
else
    encoder=(finetune.model=sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2 finetune.lr=8e-4)
    rank=32
fi
stage encoder finetune "$out/tables/encoder" "$(tables encoder)" "${encoder[@]}" finetune.lora_rank=$rank
stage graphs bundle "$out/tables/graphs" "$(tables graphs)" finetune.lora_rank=$rank \
    "finetune.model=$out/encoder/outputs/finetune/encoder" finetune.epochs=0
