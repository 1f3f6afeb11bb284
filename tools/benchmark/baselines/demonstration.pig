DEFINE cut `$python pig_demonstration.py` SHIP('$script');
lines = LOAD '$input' USING TextLoader();
words = STREAM lines THROUGH cut;
STORE words INTO '$out';
