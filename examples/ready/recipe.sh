#!/usr/bin/env bash
# Makes the ready model: recipe.sh DATA OUT. DATA holds meld/, goemotions/ and dailydialog/.
# The result is OUT/second/bundle. It takes about 70 minutes on one core that has bf16.
set -euo pipefail
data=$(realpath "$1") out=$(realpath "$2") here=$(dirname "$(realpath "$0")")

# Only a token of each test split is read here, since `hgf evaluate` scores them whole.
parts() {
    echo "[{kind: meld, root: meld, repeat: $1, most: {test: 100}},
        {kind: goemotions, root: goemotions, most: {train: $2, dev: 2500, test: 100}},
        {kind: dailydialog, root: dailydialog, most: {train: $3, dev: 2500, test: 100}}]"
}

workspace() {
    local settings=(
        corpus.modalities=text finetune.lora_rank=16 finetune.context=true finetune.vary=0.3
        finetune.epochs=1 finetune.batch_size=48 finetune.head_lr=1e-3
        model.correction=true model.gender=none model.width=40
        train.seeds=0 train.epochs=3 train.batch_size=128
        train.share_correction=0.25 "train.class_weights={neutral: 0.75}"
        "${@:2}"
    )
    [ -d "$out/$1" ] || hgf init "$out/$1" --corpus mix --root "$data" "${settings[@]/#/--set=}"
}

workspace first "corpus.parts=$(parts 3 22000 30000)" finetune.model=FacebookAI/roberta-base
(cd "$out/first" && dvc repro finetune)

# A second, gentler pass, with more comments and fewer of DailyDialog's turns
workspace second "corpus.parts=$(parts 2 30000 6000)" \
    "finetune.model=$out/first/outputs/finetune/encoder" finetune.lr=2e-4 finetune.seed=1
cp "$here/card.md" "$out/second/card.md"
(cd "$out/second" && dvc repro bundle)
