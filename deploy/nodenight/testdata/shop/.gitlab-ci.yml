test:
  image: node:22
  services: [postgres:15]
  variables:
    POSTGRES_DB: shop
    DATABASE_URL: postgres://postgres@postgres/shop
  script:
    - npm ci
    - npm run lint
    - npm test
