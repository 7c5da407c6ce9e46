from hgf.api.comparison import compare as compare
from hgf.api.corpus import read_corpus as read_corpus
from hgf.api.features import extract as extract
from hgf.api.scoring import evaluate as evaluate
from hgf.api.training import train as train
from hgf.api.workspace import open_features as open_features
from hgf.corpora.reader import CorpusReader as CorpusReader
from hgf.data.schema import Clip as Clip
from hgf.data.schema import Utterance as Utterance
from hgf.errors import UserError as UserError
from hgf.features.extractor import Extractor as Extractor
from hgf.features.reading import read_frames as read_frames
from hgf.features.reading import read_sound as read_sound
from hgf.graphs.graph import Batch as Batch
from hgf.inference.predictor import Predictor as Predictor
from hgf.inference.predictor import load as load
from hgf.media.arrays import Media as Media
from hgf.models.heads import Output as Output
from hgf.models.network import Network as Network
from hgf.models.network import sole_head as sole_head
from hgf.vectors import Vectors as Vectors

__version__: str
PUBLIC: dict[str, str]
