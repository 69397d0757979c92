format: jb-book
root: chapters/welcome
parts:
  - caption: Part I. Global and local explanation
    chapters:
      - file: chapters/01-goal-and-setting
      - file: chapters/02-four-explanations
        sections:
          - file: chapters/02-1-coefficients
          - file: chapters/02-2-permutation-importance
          - file: chapters/02-3-pdp-and-ice
          - file: chapters/02-4-local-explanation
      - file: chapters/03-worked-example
      - file: chapters/04-reading-the-results
      - file: chapters/05-exercises
      - file: chapters/06-solutions
      - file: chapters/07-the-common-mistake
      - file: chapters/08-summary
  - caption: Part II. Linear models and Shapley values
    chapters:
      - file: chapters/09-standardised-linear-models
      - file: chapters/10-correlated-features
      - file: chapters/11-shapley-values
      - file: chapters/appendix-many-dimensions
  - caption: Part III. Explanations you can defend
    chapters:
      - file: chapters/12-how-sure
      - file: chapters/13-features-that-move-together
      - file: chapters/14-interactions
      - file: chapters/15-surrogates-and-counterfactuals
      - file: chapters/16-late-flights
      - file: chapters/17-your-own-model
  - caption: For look-up
    chapters:
      - file: chapters/glossary
      - file: chapters/reference
      - file: chapters/bibliography
